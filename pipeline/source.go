package pipeline

import (
	"iter"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/readahead"
)

// Source is a stream of samples that can be read unpaced: a recording, a table or a simulation.
type Source interface {
	Layout() *daq.Layout
	// Calibration is the one to apply to the samples.
	Calibration() calibration.Set
	// Read fills dst with the next samples, in rising order of Seq, as io.Reader does bytes.
	Read(dst []daq.Sample) (n int, err error)
}

// Samples yields every sample of a source. Each is reused once the loop body
// returns. An error is the last thing yielded.
func Samples(source Source) iter.Seq2[*daq.Sample, error] {
	return readahead.Each(source.Read)
}

// Observations is like Samples, but calibrates them and removes the gyro's lag.
func Observations(source Source) iter.Seq2[*Observation, error] {
	return func(yield func(*Observation, error) bool) {
		calibrator := NewCalibrator(source.Layout(), source.Calibration())
		aligner := NewAligner(calibrator.GyroLag(), source.Layout().RateHz)
		waiting := NewQueue[Observation](aligner.Delay() + 1)
		release := func() bool {
			oldest := waiting.Pop()
			oldest.Gyro = aligner.At(oldest.Seq)
			return yield(oldest, nil)
		}

		for sample, err := range Samples(source) {
			if err != nil {
				yield(nil, err)
				return
			}
			newest := waiting.Push()
			calibrator.Calibrate(newest, sample)
			aligner.Add(newest.Seq, newest.Gyro)
			if waiting.Full() && !release() {
				return
			}
		}
		for waiting.Len() > 0 {
			if !release() {
				return
			}
		}
	}
}
