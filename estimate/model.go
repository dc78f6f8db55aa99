package estimate

import (
	"bytes"
	_ "embed"
	"fmt"

	"github.com/ommatid/ommatid/internal/jsonfile"
	"github.com/ommatid/ommatid/photodiode"
)

var modelFormat = jsonfile.Format{Name: "ommatid-model", Version: 1}

// Model holds what the fitted estimators learned from some walks.
type Model struct {
	Settings Settings `json:"settings"`
	// FittedS is the length of the usable data behind the model.
	FittedS float64 `json:"fitted_s"`
	// Simulated is true if any of that data was.
	Simulated bool `json:"simulated"`

	CorrelatorGainDeg2 float64   `json:"correlator_gain_deg2"`
	PooledWeights      []float64 `json:"pooled_weights"`
	VolterraWeightsDPS []float64 `json:"volterra_weights_dps"`
	LocalMapDPS        []float64 `json:"local_map_dps"`
}

// Local returns the local estimator.
func (m *Model) Local() *LocalMap { return (*LocalMap)(m.LocalMapDPS) }

// Pooled returns the pooled estimator.
func (m *Model) Pooled() Pooled {
	return Pooled{Map: m.Local(), Weights: (*[photodiode.SiteCount]float64)(m.PooledWeights)}
}

// Correlator returns the correlator.
func (m *Model) Correlator() Correlator { return Correlator{GainDeg2: m.CorrelatorGainDeg2} }

// Volterra returns a Volterra estimator that has seen nothing yet.
func (m *Model) Volterra() *Volterra { return &Volterra{weights: m.VolterraWeightsDPS} }

// Validate reports the first part that has the wrong size or range.
func (m *Model) Validate() error {
	for _, part := range []struct {
		key       string
		got, want int
	}{
		{"local_map_dps", len(m.LocalMapDPS), len(LocalMap{})},
		{"pooled_weights", len(m.PooledWeights), photodiode.SiteCount},
		{"volterra_weights_dps", len(m.VolterraWeightsDPS), ThreePointTerms},
	} {
		if part.got != part.want {
			return fmt.Errorf("%s has %d values, not %d", part.key, part.got, part.want)
		}
	}
	return m.Settings.Validate()
}

// Save writes a model file atomically.
func (m *Model) Save(path string) error { return jsonfile.Save(path, modelFormat, m) }

//go:embed default-model.json
var defaultModel []byte

// LoadModel reads and checks a model file. The empty path gives the built-in
// model, which was fitted to simulated walks.
func LoadModel(path string) (*Model, error) {
	if path == "" {
		return jsonfile.Read[*Model](bytes.NewReader(defaultModel), modelFormat)
	}
	return jsonfile.Load[*Model](path, modelFormat)
}
