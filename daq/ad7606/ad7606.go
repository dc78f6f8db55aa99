// Package ad7606 drives the AD7606 and AD7606B: eight 16-bit inputs, sampled
// together on an edge from the host and read over SPI.
//
// The drivers have met emulators only, and no real silicon.
package ad7606

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/daq"
)

const (
	inputs      = 8
	analogDelay = 15 * time.Microsecond
	// referenceStartUp is the time that the internal reference needs after power returns.
	referenceStartUp = 30 * time.Millisecond
)

// Opts describes a plain AD7606. Range and oversampling are set by straps,
// which software cannot read.
type Opts struct {
	Speed        physic.Frequency
	RangeV       float64
	Oversampling int
}

// Spec checks the options, and describes the chip that they make.
func (o Opts) Spec() (daq.Spec, error) {
	return describe(o, limits{
		speed:         15 * physic.MegaHertz,
		rangesV:       []float64{5, 10},
		conversionsUs: []float64{4.2, 9.1, 18.8, 39, 78, 158, 315},
	}, 2*inputs)
}

// limits are what one kind of chip can do.
type limits struct {
	speed         physic.Frequency
	rangesV       []float64
	conversionsUs []float64 // the longest, for oversampling by 1, 2, 4 and so on
}

func describe(o Opts, l limits, frameBytes int) (daq.Spec, error) {
	var ratios []int
	for i := range l.conversionsUs {
		ratios = append(ratios, 1<<i)
	}
	switch {
	case o.Speed > l.speed:
		return daq.Spec{}, fmt.Errorf("speed_hz: %v is above the chip's limit of %v", o.Speed, l.speed)
	case !slices.Contains(l.rangesV, o.RangeV):
		return daq.Spec{}, fmt.Errorf("range_v: %v is not one of %v", o.RangeV, l.rangesV)
	case !slices.Contains(ratios, o.Oversampling):
		return daq.Spec{}, fmt.Errorf("oversampling: %v is not one of %v", o.Oversampling, ratios)
	}
	conversionUs := l.conversionsUs[slices.Index(ratios, o.Oversampling)]
	input := daq.Channel{
		Scale: o.RangeV / 32768, MinCount: math.MinInt16, MaxCount: math.MaxInt16,
		// Oversampling averages over the conversion, whose middle lies after the trigger.
		DelayUs: daq.Microseconds(analogDelay) - conversionUs/2,
	}
	return daq.Spec{
		Inputs:     slices.Repeat([]daq.Channel{input}, inputs),
		Wire:       daq.SPITime(frameBytes, o.Speed),
		Conversion: time.Duration(1.1 * conversionUs * float64(time.Microsecond)),
	}, nil
}

// Dev is a plain AD7606. It has no registers, identity or checksum.
type Dev struct {
	conn    spi.Conn
	lines   *Lines
	out, in [2 * inputs]byte
}

// New connects to a plain AD7606.
func New(port spi.Port, lines *Lines, opts Opts) (*Dev, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn, err := port.Connect(opts.Speed, spi.Mode2, 8)
	if err != nil {
		return nil, err
	}
	return &Dev{conn: conn, lines: lines}, nil
}

// Setup asks for the reset that the chip needs after power-up. The others on
// the line have no settings to lose by it.
func (d *Dev) Setup() []daq.Step {
	return []daq.Step{{Pause: referenceStartUp, Do: func() daq.Fault {
		d.lines.plain.requested = true
		return daq.Healthy
	}}}
}

// Read implements daq.Device. A missing chip reads 0 V or one count below,
// which only the amplifiers' dark offset tells from darkness.
func (d *Dev) Read(dst *daq.Reading) daq.Fault {
	if d.conn.Tx(d.out[:], d.in[:]) != nil {
		return daq.BusError
	}
	for i := range inputs {
		dst[i] = int32(int16(binary.BigEndian.Uint16(d.in[2*i:])))
	}
	return daq.Diagnose(d.in[:], daq.Healthy)
}
