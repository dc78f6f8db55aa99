package report

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ommatid/ommatid/internal/figure"
)

// summary is summary.json. Each study fills in its own results.
type summary struct {
	Inputs    []string `json:"inputs"`
	Simulated bool     `json:"simulated"`
	Warnings  []string `json:"warnings"`
	Frames    int      `json:"frames"`
	UsableS   number   `json:"usable_s"`
	SampledS  number   `json:"sampled_s"`
	TauMs     number   `json:"tau_ms"`

	YawSDDPS             number `json:"yaw_sd_dps"`
	YawCorrelationTimeMs number `json:"yaw_correlation_time_ms"`
	YawExcessKurtosis    number `json:"yaw_excess_kurtosis"`
	PitchSDDPS           number `json:"pitch_sd_dps"`
	LogIntensity         shape  `json:"log_intensity"`
	SpatialDerivative    shape  `json:"spatial_derivative_per_deg"`
	TimeDerivative       shape  `json:"time_derivative_per_s"`

	BestTauMs           number `json:"best_tau_ms"`
	LocalSkill          number `json:"local_skill"`
	LocalPeakSNR        number `json:"local_peak_snr"`
	LocalSNRUnityHz     number `json:"local_snr_unity_hz"`
	CrossoverPerDeg     number `json:"crossover_per_deg"`
	ShareBelowCrossover number `json:"share_below_crossover"`

	FirstDerivativesBits      number `json:"first_derivatives_bits"`
	SecondDerivativeBits      number `json:"second_derivative_bits"`
	PitchCostPercent          number `json:"pitch_cost_percent"`
	LightDarkAsymmetryPercent number `json:"light_dark_asymmetry_percent"`
	ThirdOrderGainPercent     number `json:"third_order_gain_percent"`
	BestPooling               string `json:"best_pooling"`
	BestPoolingSkill          number `json:"best_pooling_skill"`

	ByFlux       []condition `json:"by_flux"`
	ByContrast   []condition `json:"by_contrast"`
	Estimators   []standing  `json:"estimators"`
	NullMapSkill number      `json:"null_map_skill"`
}

type shape struct {
	SD             number `json:"sd"`
	Skewness       number `json:"skewness"`
	ExcessKurtosis number `json:"excess_kurtosis"`
}

func shapeOf(m moments) shape {
	return shape{number(m.sd()), number(m.skewness()), number(m.excessKurtosis())}
}

// condition is the local estimator at one flux or contrast.
type condition struct {
	Value           number `json:"value"`
	BestTauMs       number `json:"best_tau_ms"`
	Skill           number `json:"skill"`
	CrossoverPerDeg number `json:"crossover_per_deg"`
}

// standing is an estimator's held-out scores.
type standing struct {
	Name        string `json:"name"`
	Skill       number `json:"skill"`
	RMSErrorDPS number `json:"rms_error_dps"`
	Gain        number `json:"gain"`
	LagMs       number `json:"lag_ms"`
	PeakSNR     number `json:"peak_snr"`
	SNRUnityHz  number `json:"snr_unity_hz"`
	Answered    number `json:"share_answered"`
	Sampled     bool   `json:"sampled"`
	NullSkill   number `json:"null_skill"`
	NullPeakSNR number `json:"null_peak_snr"`
}

func newSummary(s *survey) *summary {
	sum := &summary{
		Warnings:  []string{},
		Simulated: slices.ContainsFunc(s.walks, func(w *walk) bool { return w.simulated }),
		Frames:    s.frames, UsableS: number(s.usableS), SampledS: number(s.usableS * s.sampledFraction()), TauMs: number(s.settings.TauMs),
	}
	for _, w := range s.walks {
		if slices.Contains(sum.Inputs, w.name) {
			sum.warn(w.name + " is named more than once, so the scores are not held out and the error bars are too small.")
		}
		sum.Inputs = append(sum.Inputs, w.name)
	}
	return sum
}

func (s *summary) warn(text string) { s.Warnings = append(s.Warnings, text) }

func (s *summary) page(sections []figure.Section) (*figure.Page, error) {
	content, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return nil, err
	}
	subject := filepath.Base(s.Inputs[0])
	if len(s.Inputs) > 1 {
		subject = fmt.Sprintf("%d walks", len(s.Inputs))
	}
	length := s.UsableS.rounded(0) + " s"
	if s.UsableS >= 300 {
		length = (s.UsableS / 60).rounded(0) + " minutes"
	}
	best := s.Estimators[0]
	return &figure.Page{
		Title: "Visual motion in " + subject,
		Lead: fmt.Sprintf("%v of usable data, analysed after Sinha, Bialek and de Ruyter van Steveninck, Phys. Rev. Lett. 126, 018101 (2021), "+
			"and Fitzgerald, Katsov, Clandinin and Schnitzer, PNAS 108, 12909 (2011). “The paper” is the first.", length),
		Simulated: s.Simulated,
		Warnings:  s.Warnings,
		Facts: []figure.Fact{
			{Label: "Yaw rate s.d.", Value: s.YawSDDPS.String() + " deg/s", Note: "paper: about 100"},
			{Label: "Correlation time", Value: s.YawCorrelationTimeMs.String() + " ms", Note: "paper: about 100"},
			{Label: "Best tau", Value: s.BestTauMs.rounded(1) + " ms", Note: "paper: about 10"},
			{Label: "Peak local SNR", Value: s.LocalPeakSNR.String(), Note: "paper: about 3"},
			{Label: "Best estimator", Value: best.Name, Note: "skill " + best.Skill.String()},
		},
		Sections:    sections,
		Attachments: []figure.File{{Name: "summary.json", Content: append(content, '\n')}},
	}, nil
}
