package pipeline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

var recordedWalk = sync.OnceValues(func() (memory, error) {
	walk, err := sim.New(sim.Options{Seed: 11})
	if err != nil {
		return memory{}, err
	}
	stream := sim.NewStream(walk, 1000, 20*time.Second)
	m := memory{layout: *stream.Layout(), set: stream.Calibration(), samples: make([]daq.Sample, 20_000)}
	_, err = stream.Read(m.samples)
	return m, err
})

// walk returns the first frames of a simulated walk, which the caller may spoil.
func walk(t testing.TB, frames int) *memory {
	m, err := recordedWalk()
	if err != nil {
		t.Fatal(err)
	}
	m.samples = slices.Clone(m.samples[:frames])
	return &m
}

func newProcessor(t testing.TB, m *memory, kinds ...pipeline.Kind) *pipeline.Processor {
	model, err := estimate.LoadModel("")
	if err != nil {
		t.Fatal(err)
	}
	return pipeline.NewProcessor(&m.layout, m.set, model, kinds...)
}

func estimates(t *testing.T, m *memory, kind pipeline.Kind) (all []estimate.Estimate) {
	processor := newProcessor(t, m, kind)
	for i := range m.samples {
		all = append(all, processor.Process(&m.samples[i]).Estimates[0])
	}
	return all
}

func eachEstimator(t *testing.T, test func(*testing.T, pipeline.Kind)) {
	for _, kind := range pipeline.Estimators {
		t.Run(kind.Name, func(t *testing.T) { test(t, kind) })
	}
}

func TestEveryEstimatorBeatsGuessing(t *testing.T) {
	eachEstimator(t, func(t *testing.T, kind pipeline.Kind) {
		m := walk(t, 20_000)
		var sums score.Sums
		for i, e := range estimates(t, m, kind) {
			sums.Add(e.Rates[gyro.Yaw], m.samples[i].Values[daq.FirstGyro])
		}
		if t.Logf("skill %.2f, gain %.2f", sums.Skill(), sums.Gain()); !(sums.Skill() > 1.1) {
			t.Fail()
		}
	})
}

func TestEstimatesAreCausalAndBlindToTheGyro(t *testing.T) {
	eachEstimator(t, func(t *testing.T, kind pipeline.Kind) {
		blind := walk(t, 500)
		for i := range blind.samples {
			clear(blind.samples[i].Values[daq.FirstGyro:])
			blind.samples[i].Bad |= 0b111 << daq.FirstGyro
		}
		if !slices.Equal(estimates(t, blind, kind), estimates(t, walk(t, 1000), kind)[:500]) {
			t.Error("the estimates depend on the gyro or on later frames")
		}
	})
}

func TestAnOutageIsMarkedAndRecoveredFrom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	everyPixel := func(volts func() float64) func(*daq.Sample) {
		return func(s *daq.Sample) {
			for i := range photodiode.Pixels {
				s.Values[i] = sim.DarkVolts + volts()
			}
		}
	}
	for name, spoil := range map[string]func(*daq.Sample){
		"zero light":       everyPixel(func() float64 { return 0 }),
		"noisy darkness":   everyPixel(func() float64 { return 1e-4 * random.NormFloat64() }),
		"a few counts":     everyPixel(func() float64 { return 1e-4 * float64(1+random.IntN(3)) }),
		"flat field":       everyPixel(func() float64 { return 0.3 * (1 + 1e-3*random.NormFloat64()) }),
		"unmarked rail":    everyPixel(func() float64 { return 4.95 }),
		"not a number":     everyPixel(math.NaN),
		"infinity":         everyPixel(func() float64 { return math.Inf(1) }),
		"clipped channels": func(s *daq.Sample) { s.Bad |= daq.Mask(photodiode.AllPixels) },
	} {
		t.Run(name, func(t *testing.T) {
			eachEstimator(t, func(t *testing.T, kind pipeline.Kind) {
				m := walk(t, 1500)
				for i := 500; i < 1000; i++ {
					spoil(&m.samples[i])
				}
				checkOutage(t, estimates(t, m, kind), 550, 1000)
			})
		})
	}
}

func TestNoDerivativeSpansAGap(t *testing.T) {
	eachEstimator(t, func(t *testing.T, kind pipeline.Kind) {
		m := walk(t, 1800)
		m.samples = slices.Delete(m.samples, 1000, 1300)
		checkOutage(t, estimates(t, m, kind), 1000, 1001)
	})
}

// checkOutage requires no valid estimate from start to end, no spike anywhere, and recovery within 100 ms.
func checkOutage(t *testing.T, all []estimate.Estimate, start, end int) {
	t.Helper()
	for i, e := range all {
		if !(math.Abs(e.Rates[gyro.Yaw]) <= 1000 && e.SD[gyro.Yaw] >= 0) || (e.Valid[gyro.Yaw] && i >= start && i < end) {
			t.Fatalf("frame %d: %+v", i, e)
		}
	}
	if !all[end+100].Valid[gyro.Yaw] {
		t.Error("it has not recovered")
	}
}

func TestProcessorAllocatesNothing(t *testing.T) {
	m := walk(t, 1000)
	m.samples = slices.Delete(m.samples, 400, 410)
	m.samples[600].Bad = 1 << photodiode.CentrePixel
	processor := newProcessor(t, m, pipeline.Estimators...)
	if n := testing.AllocsPerRun(5, func() {
		for i := range m.samples {
			processor.Process(&m.samples[i])
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkProcessor(b *testing.B) {
	m := walk(b, 20_000)
	for _, kind := range pipeline.Estimators {
		b.Run(kind.Name, func(b *testing.B) {
			processor := newProcessor(b, m, kind)
			for i := 0; b.Loop(); i++ {
				processor.Process(&m.samples[i%len(m.samples)])
			}
		})
	}
}
