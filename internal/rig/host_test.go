package rig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/config"
)

func oneChip(t *testing.T, bus string) *config.Config {
	t.Helper()
	cfg, err := config.Parse([]byte("[[chip]]\ntype = 'icm42688'\nchannels = ['gyro_yaw']\nbus = '/dev/"+bus+"'"), ".")
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestSecondCopyOnABusIsRefused(t *testing.T) {
	dev := t.TempDir()
	for _, node := range []string{"spidev0.0", "spidev0.1", "spidev1.0"} {
		if err := os.WriteFile(filepath.Join(dev, node), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	try := func(bus string) error {
		h := new(host)
		defer h.Close()
		return h.claim(oneChip(t, bus), dev)
	}
	first := new(host)
	if err := first.claim(oneChip(t, "spidev0.0"), dev); err != nil {
		t.Fatal(err)
	}
	for bus, want := range map[string]error{"spidev0.0": ErrBusy, "spidev0.1": ErrBusy, "spidev1.0": nil, "spidev2.0": fs.ErrNotExist} {
		if err := try(bus); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", bus, err, want)
		}
	}
	if err := errors.Join(first.Close(), try("spidev0.0")); err != nil {
		t.Errorf("after the first has gone: %v", err)
	}
}

func TestMissingHardwareIsAnError(t *testing.T) {
	if _, err := Open(oneChip(t, "spidev99.0")); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "/dev/spidev99.0") {
		t.Error(err)
	}
}
