package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// Contrast varies over the eye, so each pixel's errors have a scale of their
	// own. The newest view has scaleRate in it, and pooledShare of the typical scale is added.
	scaleRate   = 0.22
	pooledShare = 0.3
	// outlierShare of an error's square is added to its variance, as in Student's t.
	outlierShare = 0.06
	// The errors of neighbouring pixels and views are not independent, so each is discounted.
	discount = 1.75
	// A filled-in sample is as wrong as the contrast. It counts with its squared
	// weight plus fillWeight2, since it also sways the derivatives.
	fillWeight2 = 0.07
	// The lighting may change by what the flicker suggests, plus driftShare of its recent changes.
	driftShare = 0.12
	// slipError is added to the squared error that a slip is to explain, so that noise makes no jolt.
	slipError = 20
	// minRows is the fewest pixels worth matching.
	minRows = 6
)

// match compares the present view with what the stencil predicts of it. A row
// is one of the pixels that the stencil serves.
type match struct {
	stencil stencil
	rows    int
	pixels  [photodiode.Pixels]uint8 // of each row

	samples matrix // for each row, its samples less its present value
	sums    matrix // the stencil's weights applied to those
	// system holds the predictions' derivatives with respect to each pose, then
	// their errors. Each row is centred, and scaled by its trust: the reciprocal of its s.d.
	system   matrix
	trust    vector
	means    vector  // of the system's lines, before centring
	kept     float64 // the share of those means that centring leaves
	normal   matrix  // the system times its transpose: the normal equations
	measured vector  // the share of each row's variance that is not due to filled-in samples
	errors   vector  // what the correction leaves

	scales  image   // recent squared error of each pixel, over the stencil's variance
	typical float64 // of the scales, or 0 if they are yet to be set
	drift   float64 // recent variance of the error that all rows share
}

// compare sets up the normal equations for the poses, and reports whether it could.
func (m *match) compare(w *window, k *kernel, g *gains, flicker float64) bool {
	s := &m.stencil
	s.choose(w)
	pixels := s.pixels &^ w.present.missing
	if s.n < 3 || pixels.Count() < minRows || !s.solve(w, k) {
		return false
	}
	if m.typical == 0 {
		m.typical = k.contrast
		for i := range m.scales {
			m.scales[i] = k.contrast
		}
	}
	var variances vector
	m.rows = 0
	for i := range members(pixels) {
		m.pixels[m.rows], variances[m.rows] = uint8(i), s.variance*(m.scales[i]+pooledShare*m.typical)
		m.rows++
	}
	m.measured = variances
	m.gather(w, g, k, &variances)
	for r := range m.rows {
		m.measured[r] /= variances[r]
	}
	m.predict(w)
	m.weigh(w.size, variances[:m.rows], max(flicker, 0)+driftShare*m.drift)
	m.normal.mulTransposed(&m.system, &m.system, w.size+1, w.size+1, m.rows)
	return true
}

// gather collects each row's samples, and adds to the variance of a row whose samples were filled in.
func (m *match) gather(w *window, g *gains, k *kernel, variances *vector) {
	s, rows := &m.stencil, m.pixels[:m.rows]
	var present vector
	for r, i := range rows {
		present[r] = w.present.log[i] - g.log[i]
	}
	for j, sample := range s.samples[:s.n] {
		view, to := &w.views[sample.view], &shifts[sample.shift].to
		for r, i := range rows {
			m.samples[r][j] = view.log[to[i]] - g.log[to[i]] - present[r]
		}
		if view.missing == 0 {
			continue
		}
		for r, i := range rows {
			if view.missing.Has(int(to[i])) {
				variances[r] += k.contrast * (square(s.weights[0][j]) + fillWeight2)
			}
		}
	}
}

// predict fills the system. The stencil knows no roll, which to first order moves each pixel by its own lever.
func (m *match) predict(w *window) {
	m.sums.mulTransposed(&m.stencil.weights, &m.samples, 1+2*w.n, m.rows, m.stencil.n)
	errors := m.system[w.size][:m.rows]
	var leverX, leverY vector
	for r, i := range m.pixels[:m.rows] {
		errors[r] = -m.sums[0][r]
		leverX[r], leverY[r] = -photodiode.Centres[i].UpDeg*radian, photodiode.Centres[i].RightDeg*radian
	}
	for v := range w.n {
		moves, lines, angle := (*[2]vector)(m.sums[1+2*v:]), (*[axes]vector)(m.system[axes*v:]), w.pose(v)[gyro.Roll]
		for r := range errors {
			x, y := moves[0][r], moves[1][r]
			roll := x*leverX[r] + y*leverY[r]
			lines[gyro.Yaw][r], lines[gyro.Pitch][r], lines[gyro.Roll][r] = x, y, roll
			errors[r] -= roll * angle
		}
	}
}

// weigh scales the rows by their trust. It also takes from each line the share
// of its mean that allows for an unknown change of lighting, of this variance.
func (m *match) weigh(size int, variances []float64, lighting float64) {
	errors := &m.system[size]
	var sum, total float64
	for r, variance := range variances {
		weight := 1 / variance
		sum, total = sum+weight*errors[r], total+weight
	}
	common := sum * lighting / (1 + total*lighting)
	var weights vector
	total = 0
	for r, variance := range variances {
		weights[r] = 1 / (discount * (variance + outlierShare*square(errors[r]-common)))
		m.trust[r] = math.Sqrt(weights[r])
		total += weights[r]
	}
	m.kept = 1 / math.Sqrt(1+total*lighting)
	for i := range size + 1 {
		line := m.system[i][:m.rows]
		m.means[i] = dot(line, weights[:]) / total
		taken := m.means[i] * (1 - m.kept)
		for r := range line {
			line[r] = (line[r] - taken) * m.trust[r]
		}
	}
}

// slip returns how far the view says that the present lies from its predicted
// pose, given a prior variance for that, and the share of the squared error that it explains.
func (m *match) slip(size int, prior float64) (deg, explained float64) {
	at := func(i, j int) float64 { return m.normal[max(i, j)][min(i, j)] }
	var x, y, xy float64
	xx, yy := 1/prior, 1/prior
	for i := 0; i < size; i += axes {
		x, y = x+m.normal[size][i], y+m.normal[size][i+1]
		for j := 0; j < size; j += axes {
			xx, xy, yy = xx+at(i, j), xy+at(i, j+1), yy+at(i+1, j+1)
		}
	}
	determinant := xx*yy - xy*xy
	right, up := (yy*x-xy*y)/determinant, (xx*y-xy*x)/determinant
	return math.Hypot(right, up), (right*x + up*y) / (m.normal[size][size] + slipError)
}

// review finds the errors that a correction to the poses leaves, and learns
// their scales. It returns the change of lighting, and the mean size of the rest.
func (m *match) review(correction []float64) (brightening, meanError float64) {
	errors := m.errors[:m.rows]
	copy(errors, m.system[len(correction)][:])
	for i, c := range correction {
		addScaled(errors, -c, m.system[i][:])
	}
	mean := m.means[len(correction)] - dot(correction, m.means[:])
	m.drift += flickerRate * (mean*mean - m.drift)

	var roots float64
	unserved := photodiode.AllPixels
	for r, i := range m.pixels[:m.rows] {
		errors[r] = errors[r]/m.trust[r] - mean*m.kept*(1-m.kept)
		meanError += math.Abs(errors[r])
		// A filled-in sample's error says nothing of the scene, and would pass for a lost lock.
		m.scales[i] += scaleRate * m.measured[r] * (square(errors[r])/m.stencil.variance - m.scales[i])
		roots += math.Sqrt(m.scales[i])
		unserved &^= 1 << i
	}
	m.typical = square(roots/float64(m.rows)) + minNoise*minNoise
	for i := range members(unserved) {
		m.scales[i] += scaleRate * (m.typical - m.scales[i])
	}
	return mean * (1 - m.kept*m.kept), meanError / float64(m.rows)
}
