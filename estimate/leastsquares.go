package estimate

import (
	"errors"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// LeastSquares fits a weighted sum of terms to a target. It keeps only the
// normal equations, so its size does not grow with the data.
type LeastSquares struct {
	gram  *mat.SymDense
	cross []float64
}

// NewLeastSquares returns an empty fit of so many terms.
func NewLeastSquares(terms int) *LeastSquares {
	return &LeastSquares{gram: mat.NewSymDense(terms, nil), cross: make([]float64, terms)}
}

// Add takes one sample.
func (l *LeastSquares) Add(terms []float64, target float64) {
	upper := l.gram.RawSymmetric()
	for i, term := range terms {
		floats.AddScaled(upper.Data[i*upper.Stride+i:][:len(terms)-i], term, terms[i:])
	}
	floats.AddScaled(l.cross, target, terms)
}

// Merge adds other's samples to l.
func (l *LeastSquares) Merge(other *LeastSquares) {
	l.gram.AddSym(l.gram, other.gram)
	floats.Add(l.cross, other.cross)
}

// Solve returns the weights of the first n terms, fitted without the rest. Ridge
// is the fraction of its own power that each term is taken to have in noise.
func (l *LeastSquares) Solve(n int, ridge float64) ([]float64, error) {
	gram := mat.NewSymDense(n, nil)
	gram.CopySym(l.gram)
	for i := range n {
		gram.SetSym(i, i, gram.At(i, i)*(1+ridge))
	}
	var cholesky mat.Cholesky
	weights := mat.NewVecDense(n, nil)
	if !cholesky.Factorize(gram) || cholesky.SolveVecTo(weights, mat.NewVecDense(n, l.cross[:n])) != nil {
		return nil, errors.New("the data do not determine the weights")
	}
	return weights.RawVector().Data, nil
}
