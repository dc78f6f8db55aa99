package pipeline_test

import (
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// memory is a source of samples held in a slice.
type memory struct {
	layout  daq.Layout
	set     calibration.Set
	samples []daq.Sample
}

func (m *memory) Layout() *daq.Layout          { return &m.layout }
func (m *memory) Calibration() calibration.Set { return m.set }

func (m *memory) Read(dst []daq.Sample) (int, error) {
	n := copy(dst, m.samples)
	if m.samples = m.samples[n:]; n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// ramp returns samples in which every channel reads the time in ms at which it was really taken.
func ramp(delaysUs map[int]float64, frames int) *memory {
	m := &memory{layout: daq.Layout{RateHz: 1000}, samples: make([]daq.Sample, frames)}
	for i, delayUs := range delaysUs {
		m.layout.Channels[i].DelayUs = delayUs
	}
	for seq := range m.samples {
		s := &m.samples[seq]
		s.Seq, s.Trigger = uint64(seq), time.Duration(seq)*time.Millisecond
		for i := range s.Values {
			s.Values[i] = float64(seq) - delaysUs[i]/1000
		}
	}
	return m
}

func observe(t *testing.T, source pipeline.Source) (all []pipeline.Observation) {
	t.Helper()
	for o, err := range pipeline.Observations(source) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, *o)
	}
	return all
}

func TestCalibrationCorrectsEachChannel(t *testing.T) {
	order := make([]int, photodiode.Pixels)
	for pixel := range order {
		order[pixel] = (pixel + 1) % photodiode.Pixels
	}
	gain := slices.Repeat([]float64{1}, photodiode.Pixels)
	gain[1] = 2
	sample := daq.Sample{Bad: 1<<5 | 1<<(daq.FirstGyro+1)}
	sample.Values[1] = 7
	copy(sample.Values[daq.FirstGyro:], []float64{10, 20, 30})

	got := observe(t, &memory{layout: daq.Layout{RateHz: 1000}, samples: []daq.Sample{sample}, set: calibration.Set{
		Photodiodes: photodiode.Calibration{Channel: order, Gain: gain, DarkV: slices.Repeat([]float64{1}, photodiode.Pixels)},
		Gyro: gyro.Calibration{
			Mounting: &gyro.Mounting{{Channel: gyro.Roll, Reversed: true}, {Channel: gyro.Yaw}, {Channel: gyro.Pitch}},
			BiasDPS:  &gyro.Rates{1, 2, 3}, Scale: &[3]float64{1, 1, 2},
		},
	}})[0]
	if got.Image.Light[0] != 3 || got.Image.Bad != 1<<4 {
		t.Errorf("pixel 0 has %v, and the bad pixels are %b", got.Image.Light[0], got.Image.Bad)
	}
	if want := (gyro.Reading{Rates: gyro.Rates{-54, 9, 0}, Valid: [3]bool{true, true, false}}); got.Gyro != want {
		t.Errorf("the gyro reads %+v, not %+v", got.Gyro, want)
	}
}

func TestEveryChannelIsBroughtToOneInstant(t *testing.T) {
	for _, gyroDelayUs := range []float64{0, 750, 1500, 4500, 7300} {
		source := ramp(map[int]float64{3: 1500, 4: -20, 5: 500, daq.FirstGyro: gyroDelayUs}, 600)
		source.samples = slices.Delete(source.samples, 300, 303)
		observations, valid := observe(t, source), 0
		for _, o := range observations {
			want := float64(o.Seq) - 1.5
			for pixel, light := range o.Image.Light {
				if !o.Image.Bad.Has(pixel) && math.Abs(light-want) > 1e-9 {
					t.Fatalf("frame %d: pixel %d shows %v ms", o.Seq, pixel, light)
				}
			}
			if o.Gyro.Valid[gyro.Yaw] && math.Abs(o.Gyro.Rates[gyro.Yaw]-want) > 1e-6 {
				t.Fatalf("frame %d: a gyro delayed by %v us shows %v ms", o.Seq, gyroDelayUs, o.Gyro.Rates[gyro.Yaw])
			}
			if o.Gyro.Valid[gyro.Yaw] && o.Image.Bad == 0 {
				valid++
			}
		}
		if len(observations) != 597 || valid < 580 {
			t.Errorf("gyro delay %v us: %d observations, %d of them whole", gyroDelayUs, len(observations), valid)
		}
	}
}
