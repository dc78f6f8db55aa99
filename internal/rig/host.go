package rig

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/host/v3/sysfs"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
)

// ErrBusy is wrapped by the error of opening a bus that another process has open.
var ErrBusy = errors.New("in use by another ommatid; stop that one first")

// Open opens the real buses, and sets up every chip. A missing one is an error.
func Open(cfg *config.Config) (*Rig, error) {
	r, err := OpenDegraded(cfg)
	if err != nil {
		return nil, err
	}
	if err := r.Missing(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// OpenDegraded is Open for when some channels are better than none, as in the
// middle of a walk. Chips that are Missing show as faults until they come back.
func OpenDegraded(cfg *config.Config) (*Rig, error) {
	if err := cfg.CheckBusTime(); err != nil {
		return nil, err
	}
	h := new(host)
	if err := h.claim(cfg, "/dev"); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return start(cfg, h)
}

// host is the machine's own buses.
type host struct {
	daq.SystemClock
	opened []io.Closer
}

// claim locks every bus of the rig before anything is sent. The lock is on the
// device nodes themselves, so it holds between users and dies with the process.
func (h *host) claim(cfg *config.Config, dev string) error {
	locked := map[string]bool{}
	for _, chip := range cfg.Chips {
		nodes := []string{filepath.Join(dev, filepath.Base(chip.Bus))}
		if !chip.Port.I2C { // the other chip selects are the same wires
			siblings, _ := filepath.Glob(filepath.Join(dev, fmt.Sprintf("spidev%d.*", chip.Port.Bus))) // the pattern is sound
			nodes = append(nodes, siblings...)
		}
		for i, node := range nodes {
			if locked[node] {
				continue
			}
			lock := flock.New(node, flock.SetFlag(os.O_RDWR))
			switch got, err := lock.TryLock(); {
			case err == nil && !got:
				return fmt.Errorf("%s: %w", node, ErrBusy)
			case err == nil:
				locked[node], h.opened = true, append(h.opened, lock)
			case i == 0:
				return fmt.Errorf("%s: %w%s", chip.Name, err, advise(err, chip.Port))
			}
		}
	}
	return nil
}

func advise(err error, port config.Port) string {
	group, enable := "spi", "enable the bus and its chip selects"
	if port.I2C {
		group, enable = "i2c", "enable the bus, and load i2c-dev,"
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "; " + enable + " as docs/hardware.md shows, or use --demo to run without hardware"
	case errors.Is(err, fs.ErrPermission):
		return "; add this user to the group " + group
	}
	return ""
}

func (h *host) BusTime() time.Duration { return h.Now() }

func (h *host) SPI(chip *config.Chip) (spi.Port, error) {
	port, err := sysfs.NewSPI(chip.Port.Bus, chip.Port.Select)
	if err != nil {
		return nil, err
	}
	h.opened = append(h.opened, port)
	return port, nil
}

func (h *host) I2C(chip *config.Chip) (i2c.Bus, error) {
	bus, err := sysfs.NewI2C(chip.Port.Bus)
	if err != nil {
		return nil, err
	}
	h.opened = append(h.opened, bus)
	return bus, nil
}

func (*host) Pin(name string) (gpio.PinIO, error) { return OpenPin(name) }

func (h *host) Close() error {
	var errs []error
	for _, c := range h.opened {
		errs = append(errs, c.Close())
	}
	h.opened = nil // periph panics on a second Close
	return errors.Join(errs...)
}
