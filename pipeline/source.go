package pipeline

import (
	"errors"
	"io"
	"iter"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
)

// Source is a stream of samples that can be read unpaced: a recording, a table or a simulation.
type Source interface {
	Layout() *daq.Layout
	// Calibration is the one to apply to the samples.
	Calibration() calibration.Set
	// Read fills dst with the next samples, in rising order of Seq, as io.Reader does bytes.
	Read(dst []daq.Sample) (n int, err error)
}

// readAhead is the number of samples read at once: few enough to stay in cache.
const readAhead = 250

// Observations yields every frame of a source, calibrated and with the gyro's
// lag removed. Each observation is reused once the loop body returns. An error
// is the last thing yielded.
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

		samples := make([]daq.Sample, readAhead)
		for err := error(nil); !errors.Is(err, io.EOF); {
			var n int
			n, err = source.Read(samples)
			for i := range samples[:n] {
				newest := waiting.Push()
				calibrator.Calibrate(newest, &samples[i])
				aligner.Add(newest.Seq, newest.Gyro)
				if waiting.Full() && !release() {
					return
				}
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
		}
		for waiting.Len() > 0 && release() {
		}
	}
}
