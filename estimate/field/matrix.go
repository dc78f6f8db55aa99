package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

// matrix has room for the tallest and the widest of the estimator's matrices.
// They are small enough that gonum's checks and dispatch would outweigh the sums.
type (
	matrix [photodiode.Pixels + 3]vector
	vector [photodiode.Pixels + 2]float64
)

// mulTransposed sets the first rows and columns of m to the dot products of
// a's rows with b's, over their first n elements. If a is b, only the lower
// triangle is set. It works in blocks of 2 by 3, and may write past the edges.
func (m *matrix) mulTransposed(a, b *matrix, rows, columns, n int) {
	for i := 0; i < rows; i += 2 {
		if a == b {
			columns = i + 2
		}
		for j := 0; j < columns; j += 3 {
			upper, lower := (*[3]float64)(m[i][j:]), (*[3]float64)(m[i+1][j:])
			upper[0], upper[1], upper[2], lower[0], lower[1], lower[2] = dots((*[2]vector)(a[i:]), (*[3]vector)(b[j:]), n)
		}
	}
}

// dots keeps six sums in registers, so that each load serves several.
func dots(a *[2]vector, b *[3]vector, n int) (s0, s1, s2, t0, t1, t2 float64) {
	_ = b[0]
	for k, x := range a[0][:n] {
		y := a[1][k]
		s0, s1, s2 = s0+x*b[0][k], s1+x*b[1][k], s2+x*b[2][k]
		t0, t1, t2 = t0+y*b[0][k], t1+y*b[1][k], t2+y*b[2][k]
	}
	return s0, s1, s2, t0, t1, t2
}

// cholesky is the factor L of a positive definite matrix L Lᵀ, with the
// diagonal stored as its reciprocal.
type cholesky struct {
	l matrix
	n int
}

// factor factors the n by n matrix whose lower triangle is in c.l, in place.
// It reports whether the matrix was positive definite.
func (c *cholesky) factor(n int) bool {
	c.n = n
	for j := range n {
		row := c.l[j][:j]
		pivot := c.l[j][j] - dot(row, row)
		if !(pivot > 0) {
			return false
		}
		c.l[j][j] = 1 / math.Sqrt(pivot)
		for i := j + 1; i < n; i += 4 {
			substitute((*[4]vector)(c.l[i:]), &c.l[j], j, 0, j)
		}
	}
	return true
}

// solve replaces each of the first rows of m, x, by (L Lᵀ)⁻¹ x. It works on
// four at a time, and may write past the last.
func (c *cholesky) solve(m []vector, rows int) {
	for i := range c.n {
		for j := range i {
			c.l[j][i] = c.l[i][j]
		}
	}
	for r := 0; r < rows; r += 4 {
		x := (*[4]vector)(m[r:])
		for i := range c.n {
			substitute(x, &c.l[i], i, 0, i)
		}
		for i := c.n - 1; i >= 0; i-- {
			substitute(x, &c.l[i], i, i+1, c.n)
		}
	}
}

// substitute solves one row of a triangular system for element i of four
// vectors, of which the elements [from, to) are known.
func substitute(x *[4]vector, row *vector, i, from, to int) {
	a, b, c, d := x[0][i], x[1][i], x[2][i], x[3][i]
	known := row[:to]
	for k := uint(from); k < uint(len(known)); k++ {
		l := known[k]
		a, b, c, d = a-l*x[0][k], b-l*x[1][k], c-l*x[2][k], d-l*x[3][k]
	}
	scale := row[i]
	x[0][i], x[1][i], x[2][i], x[3][i] = a*scale, b*scale, c*scale, d*scale
}

// solveOne replaces x by (L Lᵀ)⁻¹ x.
func (c *cholesky) solveOne(x *vector) {
	for i := range c.n {
		x[i] = (x[i] - dot(x[:i], c.l[i][:])) * c.l[i][i]
	}
	for i := c.n - 1; i >= 0; i-- {
		x[i] *= c.l[i][i]
		addScaled(x[:i], -x[i], c.l[i][:])
	}
}

func dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// addScaled adds scale times x to dst.
func addScaled(dst []float64, scale float64, x []float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] += scale * x[i]
	}
}

func square(x float64) float64 { return x * x }
