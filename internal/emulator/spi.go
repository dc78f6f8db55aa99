package emulator

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// Linux's spidev rounds each packet up to the DMA alignment, in a buffer of fixed size.
const (
	spidevBuffer = 4096
	dmaAlignment = 128
)

var (
	errTransfer  = errors.New("input/output error")
	errLengths   = errors.New("the two buffers of a transfer differ in length")
	errTooLong   = errors.New("message too long")
	errSplitting = errors.New("chip select held between packets is not emulated")
)

// SPI is the chip select of one emulated chip: a spi.Port, and then its spi.Conn.
type SPI struct {
	Socket
	modes []spi.Mode
	limit physic.Frequency
	// frame is one whole assertion of chip select. Its reply starts as zeros.
	frame func(now time.Duration, command, reply []byte)

	// triggered chips meet their faults at a conversion's start, so that a frame has one story.
	triggered bool

	speed   physic.Frequency
	flipped int
}

// Connect refuses settings that the chip could not follow.
func (p *SPI) Connect(speed physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	switch {
	case p.speed != 0:
		return nil, fmt.Errorf("%v: already connected", p)
	case !slices.Contains(p.modes, mode):
		return nil, fmt.Errorf("%v: needs SPI %v, not %v", p, p.modes, mode)
	case speed <= 0 || speed > p.limit:
		return nil, fmt.Errorf("%v: a clock of %v is outside its limit of %v", p, speed, p.limit)
	case bits != 8:
		return nil, fmt.Errorf("%v: the host has 8-bit words, not %d", p, bits)
	}
	p.speed = speed
	return p, nil
}

// Duplex implements conn.Conn.
func (p *SPI) Duplex() conn.Duplex { return conn.Full }

// Tx clocks one frame.
func (p *SPI) Tx(w, r []byte) error {
	switch {
	case len(w) != len(r):
		return errLengths
	case len(w) > spidevBuffer:
		return errTooLong
	}
	now := p.board.Now()
	if !p.triggered {
		p.update(now)
	}
	if p.trouble&NoAck != 0 {
		return errTransfer
	}
	clear(r)
	switch {
	case p.trouble&StuckHigh != 0:
		for i := range r {
			r[i] = 0xFF
		}
	case p.trouble&StuckLow == 0 && len(r) > 0:
		p.frame(now, w, r)
		if p.trouble&BitErrors != 0 {
			p.flipped = (p.flipped + 37) % (8 * len(r))
			r[p.flipped/8] ^= 1 << (p.flipped % 8)
		}
	}
	p.spend(time.Duration(8*len(w)) * time.Second / time.Duration(p.speed/physic.Hertz))
	return nil
}

// TxPackets clocks one frame for each packet.
func (p *SPI) TxPackets(packets []spi.Packet) error {
	padded := 0
	for _, packet := range packets {
		padded += (len(packet.W) + dmaAlignment - 1) / dmaAlignment * dmaAlignment
		if packet.KeepCS {
			return errSplitting
		}
	}
	if padded > spidevBuffer {
		return errTooLong
	}
	for _, packet := range packets {
		if err := p.Tx(packet.W, packet.R); err != nil {
			return err
		}
	}
	return nil
}
