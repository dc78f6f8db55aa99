package stats

import (
	"math"
	"testing"
)

func TestStatisticsOfUnsortedValuesFarFromZero(t *testing.T) {
	const far = 1e9
	values := []float64{far + 9, far + 1, far + 7, far + 3}
	var m Moments
	for _, x := range values {
		m.Add(x)
	}
	if m.Count != 4 || m.Mean != far+5 || math.Abs(m.SD()-math.Sqrt(40.0/3)) > 1e-6 {
		t.Errorf("got %+v, s.d. %v", m, m.SD())
	}
	if Median(values) != far+7 || Quantile(0.25, values) != far+1 || Quantile(1, values) != far+9 || values[0] != far+9 {
		t.Errorf("median %v and lower quartile %v of %v", Median(values), Quantile(0.25, values), values)
	}
}
