package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// LED is each channel's response to a flickering LED, and its noise under a steady one. A dead channel has zeros.
type LED struct {
	Gain []float64 `json:"gain"`
	// DelayMs is the centroid of the impulse response.
	DelayMs []float64 `json:"delay_ms"`
	// ContrastNoise is a sample's s.d. over its mean, with the LED on.
	ContrastNoise []float64 `json:"contrast_noise"`
	Dead          []int     `json:"dead_channels"`

	rateHz   float64
	impulses [pixels][]float64 // by frames since the LED was switched, each of unit sum
	spectra  [pixels][]float64 // the noise's power over the squared mean, per Hz
}

const (
	// taps is the length of the impulse responses, in frames.
	taps = 24
	// segment is the length of the stretches whose spectra are averaged.
	segment = 256
)

// flicker is the LED's state, 1 or 0, in the time that leads up to each frame.
type flicker struct {
	first uint64 // the frame of lit[0]
	lit   []float64
	// lateness is how long after a frame's trigger the LED was switched, in ms.
	lateness stats.Moments
}

// measureResponse fits each channel's impulse response by least squares, which lost frames do not upset.
func measureResponse(ctx context.Context, source pipeline.Source, drive *flicker) (*LED, error) {
	var states, lights []float64
	var whole levels
	frames := 0
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return nil, err
		}
		frames++
		whole.add(&o.Image)
		if i := int(o.Seq - drive.first); i >= taps && o.Image.Bad&present(source) == 0 {
			states = append(append(states, drive.lit[i+1-taps:i+1]...), 1)
			lights = append(lights, o.Image.Light[:]...)
		}
	}
	if err := checkGood(source, &whole, frames); err != nil {
		return nil, err
	}
	rows := len(lights) / pixels
	if rows < 20*taps {
		return nil, fmt.Errorf("too short: only %d good frames", rows)
	}
	x := mat.NewDense(rows, taps+1, states)
	var normal, pull, fitted mat.Dense
	normal.Mul(x.T(), x)
	pull.Mul(x.T(), mat.NewDense(rows, pixels, lights))
	if err := fitted.Solve(&normal, &pull); err != nil {
		return nil, err
	}

	l := &LED{rateHz: source.Layout().RateHz, DelayMs: make([]float64, pixels)}
	steps, explained := make([]float64, pixels), make([]float64, pixels)
	for channel := range l.impulses {
		impulse := mat.Col(nil, channel, &fitted)[:taps]
		slices.Reverse(impulse)
		l.impulses[channel], steps[channel] = impulse, floats.Sum(impulse)
		// A state that is 0 or 1 at random has an s.d. of a half.
		explained[channel] = floats.Norm(impulse, 2) / 2 / (whole[channel].SD() + 1e-12)
	}
	if stats.Median(explained) < 0.9 {
		return nil, errors.New("the light does not follow the LED; check its pin and wiring, aim it at the diffuser, and shade the rig from other light")
	}
	if stats.Median(steps) < 0 {
		return nil, errors.New("the light falls when the LED's pin goes high; wire the LED to light on high")
	}
	l.Gain, l.Dead = relative(steps)
	for _, channel := range l.live() {
		floats.Scale(1/steps[channel], l.impulses[channel])
		for tap, weight := range l.impulses[channel] {
			l.DelayMs[channel] += weight * (float64(tap) + 0.5) * 1000 / l.rateHz
		}
		l.DelayMs[channel] -= drive.lateness.Mean
	}
	return l, nil
}

func present(source pipeline.Source) (set photodiode.Set) {
	for channel := range pixels {
		if !source.Layout().Channels[channel].Absent {
			set |= 1 << channel
		}
	}
	return set
}

func (l *LED) live() (channels []int) {
	for channel := range pixels {
		if !slices.Contains(l.Dead, channel) {
			channels = append(channels, channel)
		}
	}
	return channels
}

// measureNoise takes the noise from a steady light: under flicker, jitter in the triggers would swamp it.
func (l *LED) measureNoise(ctx context.Context, source pipeline.Source) error {
	var traces [pixels][]float64
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return err
		}
		for channel, light := range &o.Image.Light {
			if !o.Image.Bad.Has(channel) {
				traces[channel] = append(traces[channel], light)
			}
		}
	}
	l.ContrastNoise = make([]float64, pixels)
	for _, channel := range l.live() {
		if len(traces[channel]) < segment {
			return fmt.Errorf("%s is clipped or faulty with the LED on; use less light", names([]int{channel}))
		}
		mean, sd := stat.MeanStdDev(traces[channel], nil)
		l.ContrastNoise[channel] = sd / mean
		l.spectra[channel] = spectrum(traces[channel], mean, l.rateHz)
	}
	return nil
}

// spectrum returns Welch's one-sided estimate of the power per Hz in a trace's contrast.
func spectrum(trace []float64, mean, rateHz float64) []float64 {
	fft, taper := fourier.NewFFT(segment), window.NewValues(window.Hann, segment)
	power, contrast := make([]float64, segment/2+1), make([]float64, segment)
	count := 0.0
	for ; len(trace) >= segment; trace = trace[segment/2:] {
		for i := range contrast {
			contrast[i] = (trace[i]/mean - 1) * taper[i]
		}
		for bin, c := range fft.Coefficients(nil, contrast) {
			power[bin] += real(c * cmplx.Conj(c))
		}
		count++
	}
	floats.Scale(2/(count*rateHz*floats.Dot(taper, taper)), power)
	return power
}

// Set implements Finding.
func (l *LED) Set() calibration.Set {
	return calibration.Set{Photodiodes: photodiode.Calibration{Gain: l.Gain, DelayMs: l.DelayMs, ContrastNoise: l.ContrastNoise}}
}

// Summary implements Finding.
func (l *LED) Summary() string {
	return fmt.Sprintf("Gains: %s\nDelays: %s ms\nContrast noise: %s%% in each sample%s",
		span(l.Gain, 1, l.Dead), span(l.DelayMs, 1, l.Dead), span(l.ContrastNoise, 100, l.Dead), deadLine(l.Dead))
}

// Figure implements Plotted. Its last panel is the counterpart of Sinha et al.'s Fig. 1d.
func (l *LED) Figure() *figure.Figure {
	var timesMs, frequenciesHz []float64
	for tap := range taps / 2 {
		timesMs = append(timesMs, float64(tap+1)*1000/l.rateHz)
	}
	for bin := 1; bin < segment/2; bin++ {
		frequenciesHz = append(frequenciesHz, float64(bin)*l.rateHz/segment)
	}
	var impulses, responses, noises [][]float64
	fft := fourier.NewFFT(segment)
	for _, channel := range l.live() {
		var response, noise []float64
		for i, c := range fft.Coefficients(nil, slices.Concat(l.impulses[channel], make([]float64, segment-taps)))[1 : segment/2] {
			response = append(response, cmplx.Abs(c))
			noise = append(noise, l.spectra[channel][i+1]/math.Pow(cmplx.Abs(c), 2))
		}
		impulses, responses, noises = append(impulses, l.impulses[channel][:taps/2]), append(responses, response), append(noises, noise)
	}
	frequency := figure.Axis{Label: "Frequency (Hz)", Log: true}
	return &figure.Figure{Name: "led", Panels: []figure.Panel{
		{Title: "Impulse response", X: figure.Axis{Label: "Time (ms)"}, Y: figure.Axis{Label: "Share of the step"}, Series: family(timesMs, impulses)},
		{Title: "Frequency response", X: frequency, Y: figure.Axis{Label: "Relative gain", Log: true}, Series: family(frequenciesHz, responses)},
		{Title: "Equivalent contrast noise", X: frequency, Y: figure.Axis{Label: "Power (1/Hz)", Log: true}, Series: family(frequenciesHz, noises)},
	}}
}

// family draws every channel's curve in grey, under their median.
func family(x []float64, curves [][]float64) (series []figure.Series) {
	for _, y := range curves {
		series = append(series, figure.Series{Name: "each channel", X: x, Y: y, Colour: figure.Grey})
	}
	middle := figure.Series{Name: "median", Colour: figure.Black}
	for i := range x {
		var across []float64
		for _, y := range curves {
			across = append(across, y[i])
		}
		middle.Add(x[i], stats.Median(across))
	}
	return append(series, middle)
}
