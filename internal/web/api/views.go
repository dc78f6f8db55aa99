package api

import (
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/photodiode"
)

// Eye is what the photodiodes saw in the newest frame.
type Eye struct {
	Seq       uint64                   `json:"seq"`
	Simulated bool                     `json:"simulated"`
	Pixels    [photodiode.Pixels]Pixel `json:"pixels"`
}

// Pixel is one photodiode of an Eye.
type Pixel struct {
	photodiode.Point
	// Light is null for a bad pixel.
	Light *float64 `json:"light"`
	// YawDPS is the local estimator's answer, where the pixel has six good neighbours.
	YawDPS *float64 `json:"yaw_dps"`
}

// NewEye describes a snapshot's image.
func NewEye(about *live.About, s *live.Snapshot) *Eye {
	eye := &Eye{Seq: s.Latest.Seq, Simulated: about.Simulated}
	for i, centre := range photodiode.Centres {
		eye.Pixels[i] = Pixel{Point: centre, Light: definedIf(!s.Image.Bad.Has(i), s.Image.Light[i])}
	}
	for i, site := range photodiode.Sites {
		eye.Pixels[site.Pixel].YawDPS = definedIf(s.ValidSites.Has(i), s.SiteYawDPS[i])
	}
	return eye
}

// Analysis is what the walk has shown so far. It changes once in a live.QualityPeriod.
type Analysis struct {
	Simulated bool       `json:"simulated"`
	Spectra   []Spectrum `json:"spectra"`
	Map       Map        `json:"map"`
}

// Spectrum is an estimator's SNR for yaw. SNR[i] is at (i+1)*StepHz.
type Spectrum struct {
	Estimator string     `json:"estimator"`
	StepHz    float64    `json:"step_hz"`
	SNR       []*float64 `json:"snr"`
}

// Map is the gyro's mean yaw rate for each pair of derivatives, as in Fig. 4 of Sinha et al.
type Map struct {
	SpaceEdgesPerDeg [estimate.Bins + 1]float64 `json:"space_edges_per_deg"`
	TimeEdgesPerS    [estimate.Bins + 1]float64 `json:"time_edges_per_s"`
	// YawDPS is indexed by space bin and then time bin, and is null where the samples are too few.
	YawDPS [estimate.Bins][estimate.Bins]*float32 `json:"yaw_dps"`
}

// minBinCount is the number of samples at which a bin of the map is shown.
const minBinCount = 20

// NewAnalysis describes a quality.
func NewAnalysis(about *live.About, q *live.Quality) *Analysis {
	a := &Analysis{Simulated: about.Simulated}
	for _, track := range yawTracks(q) {
		spectrum := Spectrum{Estimator: track.Estimator, StepHz: track.StepHz}
		for _, snr := range track.SNR[1:] {
			spectrum.SNR = append(spectrum.SNR, defined(snr))
		}
		a.Spectra = append(a.Spectra, spectrum)
	}
	for i := range estimate.Bins + 1 {
		a.Map.SpaceEdgesPerDeg[i], a.Map.TimeEdgesPerS[i] = estimate.SpaceBinning.Edge(i), estimate.TimeBinning.Edge(i)
	}
	for i, bin := range &q.Local {
		if bin.Count >= minBinCount {
			a.Map.YawDPS[i/estimate.Bins][i%estimate.Bins] = new(float32(bin.SumDPS / bin.Count))
		}
	}
	return a
}

// Problem is the body of every refusal.
type Problem struct {
	Error string `json:"error"`
}
