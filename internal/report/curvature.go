package report

import (
	"fmt"
	"math"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
)

// curvaturePerDeg2 returns the second rightward derivative at a site. The four
// slanting neighbours also see the vertical one, which the other two measure.
func curvaturePerDeg2(f *estimate.Features, site int) float64 {
	s, log := &photodiode.Sites[site], &f.Smooth
	n, middle := &s.Neighbours, log[s.Pixel]
	slanting := log[n[photodiode.UpperRight]] + log[n[photodiode.LowerRight]] + log[n[photodiode.UpperLeft]] + log[n[photodiode.LowerLeft]] - 4*middle
	upright := log[n[photodiode.Above]] + log[n[photodiode.Below]] - 2*middle
	return (slanting - upright/2) / (1.5 * photodiode.SpacingDeg * photodiode.SpacingDeg)
}

const (
	// Two of the map's bins make one here, to keep the table of counts well filled.
	coarseBins       = bins / 2
	curvatureClasses = 6
	yawClasses       = 8
)

// jointCounts counts samples by quarter, pair of first derivatives, second derivative and yaw rate.
type jointCounts [quarters][coarseBins * coarseBins][curvatureClasses][yawClasses]uint32

// curvature is Sinha et al.'s note 23: what the second derivative says about yaw, once the first ones are known.
type curvature struct {
	edgesPerDeg2, yawEdgesDPS []float64
	counts, null              jointCounts
}

func newCurvature(s *survey) *curvature {
	rms := s.curvature.rms() // its tails are long, so these edges share the data about equally
	return &curvature{edgesPerDeg2: []float64{-0.6 * rms, -0.2 * rms, 0, 0.2 * rms, 0.6 * rms}, yawEdgesDPS: s.yaw.gaussianEdges(yawClasses)}
}

func (c *curvature) add(f *frame) {
	if !f.every(4) || math.IsNaN(f.shiftedDPS) {
		return
	}
	yaw, shifted := classOf(f.yawDPS, c.yawEdgesDPS), classOf(f.shiftedDPS, c.yawEdgesDPS)
	for site := range photodiode.SiteCount {
		if f.ValidSites.Has(site) {
			cell := estimate.SpaceBinning.Index(f.RightPerDeg[site])/2*coarseBins + estimate.TimeBinning.Index(f.TimePerS[site])/2
			class := classOf(curvaturePerDeg2(&f.Features, site), c.edgesPerDeg2)
			c.counts[f.quarter][cell][class][yaw]++
			c.null[f.quarter][cell][class][shifted]++
		}
	}
}

// entropy accumulates the entropy of the yaw class, given a condition, in bits times samples.
type entropy float64

func (e *entropy) add(counts *[yawClasses]float64) (total float64) {
	for _, n := range counts {
		total += n
	}
	for _, n := range counts {
		if n > 0 {
			*e += entropy(n * math.Log2(total/n))
		}
	}
	return total
}

// information returns, straight from the counts and so too high, the bits about
// yaw in the first derivatives and the further bits in the second.
func (j *jointCounts) information(p part) (first, second float64) {
	var givenNothing, givenFirst, givenBoth entropy
	var all [yawClasses]float64
	for cell := range coarseBins * coarseBins {
		var inCell [yawClasses]float64
		for class := range curvatureClasses {
			var inClass [yawClasses]float64
			for q := range quarters {
				for yaw, count := range j[q][cell][class] {
					if n := float64(count); p.has(q) {
						inClass[yaw], inCell[yaw], all[yaw] = inClass[yaw]+n, inCell[yaw]+n, all[yaw]+n
					}
				}
			}
			givenBoth.add(&inClass)
		}
		givenFirst.add(&inCell)
	}
	total := givenNothing.add(&all)
	return float64(givenNothing-givenFirst) / total, float64(givenFirst-givenBoth) / total
}

// extrapolation holds information from endless data, the whole, halves and quarters.
type extrapolation [4]float64

// The x of each entry of an extrapolation: the data's size over the size used.
var inverseSizes = []float64{0, 1, 2, 4}

// extrapolate removes sampling bias by a parabola in the inverse size of the data.
func (j *jointCounts) extrapolate() (first, second extrapolation) {
	for i, parts := range [][]part{{whole}, {0b0011, 0b1100, 0b0101, 0b1010, 0b0110, 0b1001}, {only(0), only(1), only(2), only(3)}} {
		for _, p := range parts {
			a, b := j.information(p)
			first[i+1], second[i+1] = first[i+1]+a/float64(len(parts)), second[i+1]+b/float64(len(parts))
		}
	}
	for _, e := range []*extrapolation{&first, &second} {
		e[0] = (8*e[1] - 6*e[2] + e[3]) / 3
	}
	return first, second
}

func (c *curvature) section(sum *summary) figure.Section {
	first, second := c.counts.extrapolate()
	nullFirst, nullSecond := c.null.extrapolate()
	bits := measure(func(p part) float64 {
		_, found := c.counts.information(p)
		_, null := c.null.information(p)
		return found - null
	})
	bits.value = second[0] - nullSecond[0]
	sum.FirstDerivativesBits, sum.SecondDerivativeBits = number(first[0]-nullFirst[0]), number(bits.value)
	finding := fmt.Sprintf("The two first derivatives carry %v bits about the yaw rate. Once they are known, the second spatial derivative adds %v bits. "+
		"The paper found about 0.02 bits.", sum.FirstDerivativesBits.rounded(2), bits)
	if nullSecond[1] > second[1]/2 {
		finding += " Most of the raw figure here is bias, so a longer walk is needed to trust the rest."
	}
	return figure.Section{
		Title: "The second derivative",
		Paragraphs: []string{finding, fmt.Sprintf("The counts have %d by %d bins of the first derivatives, %d of the second and %d of the yaw rate. "+
			"Finite data inflate information, so it is extrapolated to endless data from quarters, halves and the whole. "+
			"What the same steps find with the shifted gyro is then taken away.", coarseBins, coarseBins, curvatureClasses, yawClasses)},
		Figures: []figure.Figure{{
			Name: "second-derivative", Caption: "Note 23 of Sinha et al. The points at 0 are extrapolated.",
			Panels: []figure.Panel{{
				Title: "Information that the second derivative adds", X: figure.Axis{Label: "All the data / data used"}, Y: figure.Axis{Label: "Information (bits)"},
				Series: []figure.Series{
					{Name: "gyro", X: inverseSizes, Y: second[:], Style: figure.LinePoints},
					{Name: "null control", X: inverseSizes, Y: nullSecond[:], Style: figure.LinePoints, Colour: figure.Grey},
				},
			}},
		}},
	}
}
