package pipeline

import (
	"fmt"
	"strings"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/field"
)

// Kind describes an estimator.
type Kind struct {
	Name string
	// Axes is 1 for an estimator of yaw alone, and otherwise 3.
	Axes  int
	HasSD bool
	// Costly estimators have nothing to fit, and a report runs them on a sample of a long walk.
	Costly bool
	New    func(model *estimate.Model, rateHz float64) estimate.Estimator
}

// Estimators lists every estimator. The first is the most accurate, and the default.
var Estimators = []Kind{
	{Name: "field", Axes: 3, HasSD: true, Costly: true, New: func(_ *estimate.Model, rateHz float64) estimate.Estimator { return field.New(rateHz) }},
	{Name: "gradient", Axes: 1, New: func(*estimate.Model, float64) estimate.Estimator { return estimate.Gradient{} }},
	{Name: "pooled", Axes: 1, New: func(m *estimate.Model, _ float64) estimate.Estimator { return m.Pooled() }},
	{Name: "volterra", Axes: 1, New: func(m *estimate.Model, _ float64) estimate.Estimator { return m.Volterra() }},
	{Name: "local", Axes: 1, New: func(m *estimate.Model, _ float64) estimate.Estimator { return m.Local() }},
	{Name: "correlator", Axes: 1, New: func(m *estimate.Model, _ float64) estimate.Estimator { return m.Correlator() }},
}

// EstimatorNames returns the names in Estimators.
func EstimatorNames() []string {
	names := make([]string, len(Estimators))
	for i, kind := range Estimators {
		names[i] = kind.Name
	}
	return names
}

// FindEstimator returns the estimator of that name.
func FindEstimator(name string) (Kind, error) {
	for _, kind := range Estimators {
		if strings.EqualFold(kind.Name, name) {
			return kind, nil
		}
	}
	return Kind{}, fmt.Errorf("no estimator is called %q; choose from %s", name, strings.Join(EstimatorNames(), ", "))
}
