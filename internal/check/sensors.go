package check

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"strings"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/stats"
)

// Levels of light, as fractions of a channel's range.
const (
	dark = 0.002
	dim  = 0.02
)

const noLight = "there is no light to judge by"

// light returns a pixel's mean voltage above darkness, and its part of the range.
func (s *survey) light(n int) (volts, level float64) {
	c := s.layout.Channels[n]
	volts = s.channels[n].Mean - s.set.Photodiodes.DarkV[n]
	return volts, volts / math.Abs(c.Scale*float64(c.MaxCount))
}

// brightness returns the median level and the mean voltage of the pixels that gave any good value.
func (s *survey) brightness() (level, volts float64, known bool) {
	var levels, voltages []float64
	for n := range daq.FirstGyro {
		if s.channels[n].Count > 0 {
			v, l := s.light(n)
			levels, voltages = append(levels, l), append(voltages, v)
		}
	}
	if len(levels) == 0 {
		return 0, 0, false
	}
	return stats.Quantile(0.5, levels), stat.Mean(voltages, nil), true
}

func (s *survey) judgeLight() Result {
	level, _, known := s.brightness()
	result := found("the median pixel is at %.1f%% of its range", 100*level)
	switch {
	case !known:
		return skip("no pixel gave a good value")
	case level < -dim:
		return result.fail(`check dark_v; if the amplifiers invert, put "-" before the channels' names`)
	case level < dark:
		return result.fail("take off the lens cap, and check the amplifiers' supply")
	case level < dim:
		return result.warn("find more light, or raise the amplifiers' gain")
	}
	return result
}

func (s *survey) judgePixels() Result {
	const deadBelow = 0.01 // of the median pixel
	median, _, _ := s.brightness()
	var dead, clipped, absent []string
	working := 0
	for n := range daq.FirstGyro {
		name, c := daq.ChannelName(n), s.channels[n]
		switch _, level := s.light(n); {
		case s.layout.Channels[n].Absent:
			absent = append(absent, name)
		case s.oftenClipped(n):
			clipped = append(clipped, name)
		case c.Count == 0: // its chip has been reported
		case median >= dark && level < deadBelow*median:
			dead = append(dead, name)
		default:
			working++
		}
	}
	var findings, remedies []string
	for _, group := range []struct {
		names         []string
		state, remedy string
	}{
		{dead, "dead", "reseat the fibre and check the amplifier of each dead pixel"},
		{clipped, "clipped", "close the iris or lower the gain until nothing clips"},
		{absent, "not in the config", "add the missing channels to a [[chip]]"},
	} {
		if len(group.names) > 0 {
			findings, remedies = append(findings, group.state+": "+strings.Join(group.names, " ")), append(remedies, group.remedy)
		}
	}
	result := found("%s", strings.Join(findings, "; "))
	switch {
	case len(dead)+len(clipped) > 0, len(absent) == daq.FirstGyro:
		return result.fail(strings.Join(remedies, "; "))
	case len(absent) > 0:
		return result.warn(remedies[0])
	case median < dark:
		return skip(noLight)
	}
	return found("%d of %d see light, and none clips", working, daq.FirstGyro)
}

func (s *survey) oftenClipped(n int) bool { return s.channels[n].clipped*1000 > s.frames() }

func (s *survey) judgeFlicker() Result {
	const (
		lowestHz      = 40 // below this, light changes as things move
		slight, heavy = 0.005, 0.02
		remedy        = "switch off mains and dimmed lamps, whose ripple the estimators see as motion; use daylight or a DC lamp"
	)
	level, volts, _ := s.brightness()
	switch {
	case level < dark:
		return skip(noLight)
	case s.config.RateHz <= 2.5*lowestHz || s.expected < 64:
		return skip("too few frames to see a lamp's ripple")
	}
	hz, amplitude := strongestTone(s.swing, s.config.RateHz, lowestHz)
	depth := amplitude / volts * float64(s.expected) / float64(s.frames()) // a missed frame counts as no swing
	result := found("the strongest ripple is %.2f%% of the light, at %.0f Hz", 100*depth, hz)
	switch {
	case depth > heavy:
		return result.fail(remedy)
	case depth > slight:
		return result.warn(remedy)
	}
	return result
}

// strongestTone finds the largest sine in a series. The flat-top window reads
// its amplitude truly, wherever the mains has drifted between two bins.
func strongestTone(series []float64, rateHz, lowestHz float64) (hz, amplitude float64) {
	weights := window.FlatTop(slices.Repeat([]float64{1}, len(series)))
	padded := make([]float64, 1<<bits.Len(uint(len(series)-1)))
	floats.MulTo(padded[:len(series)], series, weights)
	fft, gain := fourier.NewFFT(len(padded)), floats.Sum(weights)/2
	for i, c := range fft.Coefficients(nil, padded) {
		if f, a := fft.Freq(i)*rateHz, cmplx.Abs(c)/gain; f >= lowestHz && a >= amplitude {
			hz, amplitude = f, a
		}
	}
	return hz, amplitude
}

func (s *survey) judgeGyro() Result {
	const (
		moving              = 2     // deg/s, as a standard deviation
		someBias, wrongZero = 1, 30 // deg/s
	)
	var bias gyro.Rates
	if s.set.Gyro.BiasDPS != nil {
		bias = *s.set.Gyro.BiasDPS
	}
	var offset, noise float64
	var absent []string
	for axis := range gyro.Axes {
		n := daq.FirstGyro + axis
		switch c, name := s.channels[n], daq.ChannelName(n); {
		case s.layout.Channels[n].Absent:
			absent = append(absent, name)
		case s.oftenClipped(n):
			return found("%s is clipped", name).fail("check the gyro's supply and wiring")
		case c.Count == 0:
			return skip(name + " gave no good value")
		case c.Count > 100 && c.SD() == 0:
			return found("%s never changes", name).fail("check the gyro's supply and wiring")
		default:
			offset, noise = max(offset, math.Abs(c.Mean-bias[axis])), max(noise, c.SD())
		}
	}
	result := found("the worst axis is %.2f deg/s off zero, with an s.d. of %.2f", offset, noise)
	switch {
	case noise > moving:
		return result.fail("set the rig down and check again; if it was still, look for a loose gyro or a noisy supply")
	case offset > wrongZero:
		return result.fail("check analog_gyro.zero_v and the gyro's supply")
	case len(absent) > 0:
		return found("not in the config: %s", strings.Join(absent, " ")).warn("add the gyro, without which estimates cannot be scored or fitted")
	case offset > someBias:
		return result.warn("measure the bias with: ommatid calibrate still")
	}
	return result
}
