package walk

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/internal/stats"
)

const (
	// rows is the number of ways that the lattice's rows run: a direction and its opposite are one.
	rows = directions / 2
	// minPasses along a row are needed to compare the channels.
	minPasses = 100
	// maxDoubt is how near the runner-up may come for a match to count.
	maxDoubt = 0.7
)

// A link says that channel to is the neighbour of channel from, in a direction.
type link struct {
	from, to, direction int
	// doubt is their mismatch over that of the next best partner of either.
	doubt float64
}

// links returns the pairs of channels that clearly match, the surest first,
// and the number of rows along which there were enough passes to look.
func (w *window) links(passes []pass) (links []link, rowsSeen int) {
	live := members(w.live)
	for row := range rows {
		along := slices.DeleteFunc(slices.Clone(passes), func(p pass) bool { return p.direction%rows != row })
		if len(along) < minPasses {
			continue
		}
		rowsSeen++
		mismatch := w.mismatch(along, live)
		for i := range live {
			j := floats.MinIdx(mismatch.RawRowView(i))
			rival := math.Inf(1)
			for k := range live {
				if k != j {
					rival = min(rival, mismatch.At(i, k))
				}
				if k != i {
					rival = min(rival, mismatch.At(k, j))
				}
			}
			if doubt := mismatch.At(i, j) / rival; i != j && doubt < maxDoubt && rival > 0 {
				links = append(links, link{from: live[i], to: live[j], direction: row, doubt: doubt})
			}
		}
	}
	slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.doubt, b.doubt) })
	return links, rowsSeen
}

// mismatch returns, for the i-th and j-th live channels, the variance of the difference between
// the log light that one saw and that the other saw one spacing further along the row.
// A variance is blind to gains. Views of high contrast are weighted down, so that a few cannot decide.
func (w *window) mismatch(passes []pass, live []int) *mat.Dense {
	n := len(live)
	seen := mat.NewDense(len(passes), 2*n, nil)
	contrast := make([]float64, len(passes))
	for k := range passes {
		before, after := w.ends(&passes[k])
		if passes[k].direction >= rows {
			before, after = after, before
		}
		row := seen.RawRowView(k)
		for i, channel := range live {
			row[i], row[n+i] = before[channel], after[channel]
			contrast[k] += (after[channel] - before[channel]) * (after[channel] - before[channel])
		}
	}
	weights, typical := make([]float64, len(passes)), stats.Median(contrast)+1e-9
	for k := range weights {
		weights[k] = 1 / (contrast[k]/typical + 0.1)
	}

	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, seen, weights)
	mismatch := mat.NewDense(n, n, nil)
	mismatch.Apply(func(i, j int, _ float64) float64 {
		return covariance.At(i, i) + covariance.At(n+j, n+j) - 2*covariance.At(i, n+j)
	}, mismatch)
	return mismatch
}
