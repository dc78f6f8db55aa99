package walk

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ommatid/ommatid/photodiode"
)

// ratios sums, for each pair of channels, weights and the weighted excess of the second's log light over the first's.
type ratios struct{ weight, excess [pixels * pixels]float64 }

func (r *ratios) add(p pair, weight, excess float64) {
	r.weight[p.from*pixels+p.to] += weight
	r.excess[p.from*pixels+p.to] += weight * excess
}

// solve returns the changes of log gain that best explain the excesses, and sum to zero.
func (r *ratios) solve(live photodiode.Set) ([]float64, error) {
	normal, pull := mat.NewSymDense(pixels, nil), make([]float64, pixels)
	bump := func(i, j int, by float64) { normal.SetSym(i, j, normal.At(i, j)+by) }
	for k, weight := range &r.weight {
		if from, to := k/pixels, k%pixels; weight > 0 {
			bump(from, from, weight)
			bump(to, to, weight)
			bump(from, to, -weight)
			pull[from], pull[to] = pull[from]-r.excess[k], pull[to]+r.excess[k]
		}
	}
	// Only ratios are measured. Pin the live channels' sum, and each dead channel, to zero.
	pin := normal.Trace() / pixels
	for i := range pixels {
		for j := i; j < pixels; j++ {
			if i == j || live.Has(i) && live.Has(j) {
				bump(i, j, pin)
			}
		}
	}
	var cholesky mat.Cholesky
	changes := make([]float64, pixels)
	if !cholesky.Factorize(normal) || cholesky.SolveVecTo(mat.NewVecDense(pixels, changes), mat.NewVecDense(pixels, pull)) != nil {
		return nil, errTooFewPasses
	}
	return changes, nil
}

// improveGains moves the gains as the ratios say, and sets their error.
func (f *fit) improveGains(byFold *[folds]ratios, live photodiode.Set) error {
	var changes [pixels][folds + 1]float64
	for without := range folds + 1 { // the last leaves nothing out
		var sum ratios
		for fold := range byFold {
			if fold != without {
				floats.Add(sum.weight[:], byFold[fold].weight[:])
				floats.Add(sum.excess[:], byFold[fold].excess[:])
			}
		}
		solved, err := sum.solve(live)
		if err != nil {
			return err
		}
		for channel, change := range solved {
			changes[channel][without] = change
		}
	}
	f.gainError = 0
	for channel, change := range changes {
		f.logGain[channel] += change[folds]
		f.gainError = max(f.gainError, jackknife(change[:folds]))
	}
	return nil
}
