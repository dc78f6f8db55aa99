package field

import (
	"iter"
	"math"
	"math/bits"

	"github.com/ommatid/ommatid/photodiode"
)

// shift is a move from one pixel of the lattice to another.
type shift struct {
	photodiode.Point
	from photodiode.Set // the pixels that it does not take off the lattice
	to   [photodiode.Pixels]uint8
}

// shiftCount counts the shifts of up to two steps, with that of none.
const shiftCount = 19

// shifts starts with the shift of no steps. neighbours lists the pixels one step from each.
var shifts, neighbours = func() (shifts [shiftCount]shift, neighbours [photodiode.Pixels][]int) {
	// A pixel's place is its column and its height in half steps, which are whole numbers.
	type place struct{ column, height int }
	var places [photodiode.Pixels]place
	for i, c := range photodiode.Centres {
		places[i] = place{int(math.Round(c.RightDeg / (photodiode.SpacingDeg * math.Sqrt(3) / 2))), int(math.Round(2 * c.UpDeg / photodiode.SpacingDeg))}
	}
	var index [5][9]int
	count := 1
	for i, p := range places {
		for j, q := range places {
			column, height := q.column-p.column, q.height-p.height
			steps2 := (3*column*column + height*height) / 4
			if steps2 > 4 {
				continue
			}
			if steps2 == 1 {
				neighbours[i] = append(neighbours[i], j)
			}
			s := &index[column+2][height+4]
			if *s == 0 && i != j {
				*s, count = count, count+1
			}
			a, b := photodiode.Centres[i], photodiode.Centres[j]
			shifts[*s].Point = photodiode.Point{RightDeg: b.RightDeg - a.RightDeg, UpDeg: b.UpDeg - a.UpDeg}
			shifts[*s].from |= 1 << i
			shifts[*s].to[i] = uint8(j)
		}
	}
	return shifts, neighbours
}()

// members yields the pixels of a set.
func members(set photodiode.Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for set != 0 && yield(bits.TrailingZeros64(uint64(set))) {
			set &= set - 1
		}
	}
}

// rings holds the six neighbours of each site.
var rings = func() (sets [photodiode.SiteCount]photodiode.Set) {
	for s, site := range photodiode.Sites {
		for _, n := range site.Neighbours {
			sets[s] |= 1 << n
		}
	}
	return sets
}()
