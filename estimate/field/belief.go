package field

import "math"

// belief is a Gaussian over a list of poses, each of axes numbers. It is held
// in information form, in which evidence adds and the matrix is never inverted.
type belief struct {
	size  int
	poses vector
	info  matrix // the inverse of the covariance: its lower triangle

	factor     cholesky // of info, as correct left it
	correction vector
}

func (b *belief) mean() []float64 { return b.poses[:b.size] }

// at returns an element of the symmetric information matrix.
func (b *belief) at(i, j int) *float64 { return &b.info[max(i, j)][min(i, j)] }

// grow appends a pose of which nothing is known.
func (b *belief) grow() {
	for range axes {
		clear(b.info[b.size][:b.size+1])
		b.size++
	}
}

// constrain adds the evidence that a weighted sum of the newest poses, on one
// axis, has this variance about its present value.
func (b *belief) constrain(axis int, weights []float64, variance float64) {
	first := b.size - axes*len(weights) + axis
	for i, x := range weights {
		for j, y := range weights[:i+1] {
			b.info[first+axes*i][first+axes*j] += x * y / variance
		}
	}
}

// correct adds a match's evidence, if there is any, and returns the change to
// the poses. It reports false if rounding has spoilt the belief.
func (b *belief) correct(m *match, matched bool) ([]float64, bool) {
	for i := range b.size {
		row := b.info[i][:i+1]
		if matched {
			addScaled(row, 1, m.normal[i][:])
		}
		copy(b.factor.l[i][:], row)
	}
	if !b.factor.factor(b.size) {
		return nil, false
	}
	correction := b.correction[:b.size]
	clear(correction)
	if matched {
		copy(correction, m.normal[b.size][:])
		b.factor.solveOne(&b.correction)
		addScaled(b.mean(), 1, correction)
	}
	return correction, true
}

// variance returns that of a weighted sum of the two newest poses, on one axis,
// as correct left it. They come last, so only the factor's corner is needed.
func (b *belief) variance(axis int, weights [2]float64) float64 {
	var x [2 * axes]float64
	x[axis], x[axes+axis] = weights[0], weights[1]
	first := b.size - len(x)
	for i := range x {
		row := b.factor.l[first+i][first:]
		x[i] = (x[i] - dot(x[:i], row)) * row[i]
	}
	return dot(x[:], x[:])
}

// loosen adds the variance of an unknown move of all the poses together, on one axis.
func (b *belief) loosen(axis int, variance float64) {
	var column vector
	for j := axis; j < b.size; j += axes {
		for i := range b.size {
			column[i] += *b.at(i, j)
		}
	}
	total := 1 / variance
	for j := axis; j < b.size; j += axes {
		total += column[j]
	}
	for i := range b.size {
		addScaled(b.info[i][:i+1], -column[i]/total, column[:])
	}
}

// addNewestToRest changes variables in the information matrix, so that each
// older pose stands for itself plus the newest.
func (b *belief) addNewestToRest() {
	old := b.size - axes
	var sums [axes]vector
	for i := range old {
		row, own := &b.info[i], &sums[i%axes]
		addScaled(own[:i], 1, row[:])
		for axis := range axes {
			for j := axis; j <= i; j += axes {
				sums[axis][i] += row[j]
			}
		}
	}
	for a := range axes {
		for c := range a + 1 {
			for j := 0; j < old; j += axes {
				b.info[old+a][old+c] += sums[a][j+c] - b.info[old+a][j+c] - b.info[old+c][j+a]
			}
		}
	}
	for a := range axes {
		addScaled(b.info[old+a][:old], -1, sums[a][:])
	}
}

// average replaces one pose by its mean with a later one, which has this share in it.
func (b *belief) average(into, from int, share float64) {
	// The old mean is (new mean - share * pose) / (1 - share).
	grow := 1 / (1 - share)
	for axis := range axes {
		m, p := axes*into+axis, axes*from+axis
		b.poses[m] += share * (b.poses[p] - b.poses[m])
		mm, pm := b.info[m][m]*grow*grow, b.info[p][m]*grow
		for i := range b.size {
			if i != m && i != p {
				*b.at(i, m) *= grow
				*b.at(i, p) -= share * *b.at(i, m)
			}
		}
		b.info[m][m], b.info[p][m] = mm, pm-share*mm
		b.info[p][p] += share * (share*mm - 2*pm)
	}
}

// marginalise removes a pose, and keeps what it told about the others.
func (b *belief) marginalise(view int) {
	first, size := axes*view, b.size
	// The Schur complement subtracts the outer products of these columns.
	var columns [axes]vector
	for a := range axes {
		column := columns[a][:size]
		for i := range column {
			column[i] = *b.at(i, first+a)
		}
		for c := range a {
			addScaled(column, -columns[c][first+a], columns[c][:])
		}
		scale := 1 / math.Sqrt(column[first+a])
		for i := range column {
			column[i] *= scale
		}
	}
	x, y, z := &columns[0], &columns[1], &columns[2]
	for i := range size - axes {
		from := i
		if i >= first {
			from += axes
		}
		xi, yi, zi, src, dst := x[from], y[from], z[from], &b.info[from], &b.info[i]
		for j := range dst[:min(i+1, first)] {
			dst[j] = src[j] - xi*x[j] - yi*y[j] - zi*z[j]
		}
		for j := first + axes; j <= from; j++ {
			dst[j-axes] = src[j] - xi*x[j] - yi*y[j] - zi*z[j]
		}
	}
	copy(b.poses[first:], b.poses[first+axes:size])
	b.size -= axes
}
