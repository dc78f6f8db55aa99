package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/internal/figure"
)

// snrCurve is the SNR in bands of a third of an octave, or of some least number of bins where that is wider.
type snrCurve struct{ hz, snr []float64 }

func newSNRCurve(s *score.Spectrum, minBins int) (c snrCurve) {
	for first := 1; first < s.Bins(); {
		end := min(max(first+minBins, int(math.Round(float64(first)*math.Cbrt(2)))), s.Bins())
		lowHz, highHz := (float64(first)-0.5)*s.StepHz, (float64(end)-0.5)*s.StepHz
		c.hz, c.snr = append(c.hz, (lowHz+highHz)/2), append(c.snr, s.BandSNR(lowHz, highHz))
		first = end
	}
	return c
}

func (c snrCurve) peak() float64 { return slices.Max(c.snr) }

// unityHz returns where the SNR, past its peak, falls to 1 and stays there for
// the next band too, so that one noisy band does not end it. It is 0 if the peak is below 1.
func (c snrCurve) unityHz() float64 {
	peak := c.peak()
	if !(peak > 1) {
		return peak * 0
	}
	for i := slices.Index(c.snr, peak) + 1; i < len(c.snr); i++ {
		if c.snr[i] <= 1 && c.snr[min(i+1, len(c.snr)-1)] <= 1 {
			return c.hz[i] - (c.hz[i]-c.hz[i-1])*(1-c.snr[i])/(c.snr[i-1]-c.snr[i])
		}
	}
	return c.hz[len(c.hz)-1]
}

// snr returns the entrant's SNR. A short walk's quarters have too few windows to give it error bars.
func (e *entrant) snr() figure.Series {
	curves := map[part]snrCurve{whole: e.coherence.curve()}
	for q, welch := range e.quarterlyWelch {
		curves[only(q)] = newSNRCurve(welch.Spectrum(), e.coherence.bandBins())
	}
	series := curve(e.Name, e.colour, curves[whole].hz, func(i int) measured {
		return measure(func(p part) float64 { return curves[p].snr[i] })
	})
	series.Style = figure.Line
	return series
}

// maxBridgedShare is a little above what a loss of one frame in a hundred leaves.
const maxBridgedShare = 0.35

func (r *ranking) snrSection(sum *summary) figure.Section {
	entrant := r.find("local")
	local, null := entrant.standing(), entrant.nullCoherence.curve()
	sum.LocalSkill, sum.LocalPeakSNR, sum.LocalSNRUnityHz = local.Skill, local.PeakSNR, local.SNRUnityHz
	section := figure.Section{Title: "Signal and noise"}
	finding := fmt.Sprintf("peaks at %v, and is above 1 only below %v Hz", local.PeakSNR, local.SNRUnityHz.rounded(1))
	if !local.PeakSNR.defined() {
		section.Paragraphs = []string{"The SNR cannot be measured: it needs about 5 s of motion."}
		sum.warn(section.Paragraphs[0])
		return section
	} else if local.PeakSNR <= 1 {
		finding = fmt.Sprintf("peaks at %v, and so never reaches 1", local.PeakSNR)
	}
	section.Paragraphs = []string{"The SNR is C / (1 − C), where C is the coherence of estimate and gyro, less what chance gives. It is blind to gain and lag. " +
		"At one site, the local estimator's SNR " + finding + ". The paper's reached about 3, and was above 1 only below 2 Hz."}
	if entrant.coherence.isPatched() {
		sum.warn("Gaps leave too few unbroken windows of 2 s, so the SNRs and lags are from data with the gaps closed up.")
	}
	if share := entrant.coherence.bridgedShare(); share > maxBridgedShare {
		sum.warn(fmt.Sprintf("Lost frames, bad pixels and the warm-up after each leave holes in %.0f%% of the local estimate. "+
			"That is too much to correct for fully, so the SNRs are rough.", 100*share))
	}

	var all []figure.Series
	highest := 2.0
	for _, e := range r.ranked() {
		if peak := e.standing().PeakSNR; peak.defined() {
			all, highest = append(all, bare(e.snr())), max(highest, float64(peak))
		}
	}
	hz, unity := figure.Axis{Label: "Frequency (Hz)", Log: true}, level("", 1, null.hz)
	section.Figures = []figure.Figure{{
		Name: "snr", Caption: "SNR of the held-out estimates against frequency, from Hann windows of about 2 s.",
		Panels: []figure.Panel{
			{
				Title: "The local estimator", X: hz, Y: figure.Axis{Label: "SNR"},
				Series: []figure.Series{entrant.snr(), {Name: "null control", X: null.hz, Y: null.snr, Colour: figure.Grey}, unity},
			},
			{Title: "Every estimator", X: hz, Y: figure.Axis{Label: "SNR", Log: true, Min: 0.1, Max: 1.5 * highest}, Series: append(all, unity)},
		},
	}}
	return section
}
