package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

var (
	temper    = 1.5
	scaleRate = 0.2
	pooled    = 0.5
	outlier   = 0.2
	fillK     = 1.0
	fillMin   = 0.0
	commonK   = 0.5
	wiener    = 0.0
	steepK    = 0.0
)

const minPixels = 6

// match compares the present frame with what the stencil predicts of it. A row
// is one of the pixels that the stencil serves.
type match struct {
	stencil stencil
	rows    int
	pixels  [photodiode.Pixels]uint8
	samples matrix // for each row, its samples less its present value
	sums    matrix // the stencil's weights applied to those
	// system holds each prediction's derivative with respect to each pose, then
	// its error. Every row is scaled by its trust, the reciprocal of its s.d.
	system matrix
	trust  vector
	normal matrix
	errors vector

	scales    image // recent squared error of each pixel, over the stencil's variance
	typical   float64
	commonVar float64
	share     float64
	common    float64
}

// compare sets up the normal equations for the poses, and reports whether there were enough pixels.
func (m *match) compare(w *window, k *kernel, gains *gains, flicker float64) bool {
	s := &m.stencil
	s.choose(w)
	pixels := s.pixels &^ w.present.missing
	if s.n < 3 || pixels.Count() < minPixels || !s.solve(w, k) {
		return false
	}
	m.rows = 0
	var present vector
	for i := range members(pixels) {
		m.pixels[m.rows], present[m.rows] = uint8(i), w.present.log[i]-gains.log[i]
		m.rows++
	}
	rows := m.pixels[:m.rows]
	var doubt vector
	for j, sample := range s.samples[:s.n] {
		view, to := &w.views[sample.view], &shifts[sample.shift].to
		for r, i := range rows {
			m.samples[r][j] = view.log[to[i]] - gains.log[to[i]] - present[r]
		}
		if view.missing != 0 {
			for r, i := range rows {
				if view.missing.Has(int(to[i])) {
					doubt[r] += fillK * k.contrast * (square(s.weights[0][j]) + fillMin)
				}
			}
		}
	}
	m.sums.mulTransposed(&s.weights, &m.samples, 1+2*w.n, m.rows, s.n)

	size := axes * w.n
	errors := m.system[size][:m.rows]
	var leverX, leverY vector
	for r, i := range rows {
		errors[r] = -m.sums[0][r]
		leverX[r], leverY[r] = -photodiode.Centres[i].UpDeg*radian, photodiode.Centres[i].RightDeg*radian
	}
	for v := range w.n {
		x, y, roll, angle := &m.sums[1+2*v], &m.sums[2+2*v], &m.system[axes*v+2], w.pose(v)[gyro.Roll]
		for r := range errors {
			roll[r] = x[r]*leverX[r] + y[r]*leverY[r]
			errors[r] -= roll[r] * angle
		}
	}

	if m.typical == 0 {
		m.typical = k.contrast
		for i := range m.scales {
			m.scales[i] = k.contrast
		}
	}
	commonVar := flickerK*max(flicker, 0) + commonK*m.commonVar
	var variances vector
	var sum, total float64
	for r, i := range rows {
		variances[r] = s.variance*(m.scales[i]+pooled*m.typical) + doubt[r]
		weight := 1 / variances[r]
		sum, total = sum+weight*errors[r], total+weight
	}
	common := sum * commonVar / (1 + total*commonVar)
	var weights vector
	total = 0
	for r, i := range rows {
		weights[r] = 1 / (temper * (variances[r] + outlier*square(errors[r]-common)) * (1 + wiener*m.typical/(m.scales[i]+1e-30)))
		m.trust[r] = math.Sqrt(weights[r])
		total += weights[r]
	}
	// Taking this share of the mean from every row allows for an unknown change of lighting.
	kept := 1 / math.Sqrt(1+total*commonVar)
	m.share = kept
	for i := range size + 1 {
		from := &m.system[i]
		if i < size && i%axes != int(gyro.Roll) {
			from = &m.sums[1+2*(i/axes)+i%axes]
		}
		mean := dot(weights[:m.rows], from[:]) / total
		m.normal[size+3][i] = mean
		mean *= 1 - kept
		to := m.system[i][:m.rows]
		for r := range to {
			to[r] = (from[r] - mean) * m.trust[r]
		}
	}
	m.normal.mulTransposed(&m.system, &m.system, size+1, size+1, m.rows)
	return true
}

// review takes the correction to the poses, and learns from the errors that remain.
// It returns their mean size.
func (m *match) review(correction []float64) (meanError float64) {
	size := len(correction)
	errors := m.errors[:m.rows]
	copy(errors, m.system[size][:])
	for i, c := range correction {
		addScaled(errors, -c, m.system[i][:])
	}
	means := &m.normal[size+3]
	mean := means[size] - dot(correction, means[:])
	m.common = mean * (1 - m.share*m.share)
	m.commonVar += 0.05 * (mean*mean - m.commonVar)
	var roots float64
	var served photodiode.Set
	for r, i := range m.pixels[:m.rows] {
		errors[r] = errors[r]/m.trust[r] - mean*m.share*(1-m.share)
		meanError += math.Abs(errors[r])
		m.scales[i] += scaleRate * (square(errors[r])/m.stencil.variance - m.scales[i])
		roots += math.Sqrt(m.scales[i])
		served |= 1 << i
	}
	m.typical = square(roots/float64(m.rows)) + 1e-10
	for i := range members(photodiode.AllPixels &^ served) {
		m.scales[i] += scaleRate * (m.typical - m.scales[i])
	}
	return meanError / float64(m.rows)
}
