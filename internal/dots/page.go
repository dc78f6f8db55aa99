package dots

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ommatid/ommatid/internal/figure"
)

// The supplement gives the speed, the probe's 200 ms and the two chances. The rest is assumed.
const speedDPS, stepMs = 100, 20

var (
	standard = prior{dots: 8, frames: 1 + 200/stepMs, pDark: 0.2, pRedraw: 0.01, pReverse: 0.01, snr: 0.25}
	pDarks   = []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}
	snrs     = []float64{0.02, 0.04, 0.07, 0.12, 0.25, 0.5, 1}
)

// The range of trials for each point that makes sense.
const minTrials, maxTrials = 100, 1_000_000

// Page runs the experiments, with so many trials for each point of a figure.
func Page(ctx context.Context, trials int, seed uint64) (*figure.Page, error) {
	if trials < minTrials || trials > maxTrials {
		return nil, fmt.Errorf("%d trials is outside %d to %d", trials, minTrials, maxTrials)
	}
	priors := slices.Repeat([]prior{standard}, len(pDarks)+len(snrs))
	for i, pDark := range pDarks {
		priors[i].pDark = pDark
	}
	for i, snr := range snrs {
		priors[len(pDarks)+i].snr = snr
	}
	outcomes, err := tryEach(ctx, priors, trials, seed)
	if err != nil {
		return nil, err
	}
	return &figure.Page{
		Title:     "Motion from random dots",
		Lead:      "After the supplement to Fitzgerald, Katsov, Clandinin and Schnitzer, PNAS 108, 12909 (2011).",
		Simulated: true,
		Sections: []figure.Section{
			onsetSection(sweep{pDarks, outcomes[:len(pDarks)]}, sweep{snrs, outcomes[len(pDarks):]}, trials),
			kernelSection(),
			linearSection(min(trials, 10_000), rand.New(rand.NewPCG(seed, math.MaxUint64))),
			equivalentSNRSection(),
		},
	}, nil
}

// sweep holds an outcome for each value of a parameter.
type sweep struct {
	values   []float64
	outcomes []outcome
}

func (s sweep) series(score measure, which ...int) (all []figure.Series) {
	names := [estimators]string{"Reichardt", "2nd neighbour", "3-point", "+ 2nd neighbour", "+ 3-point", "full"}
	colours := [estimators]figure.Colour{figure.Blue, figure.Green, figure.Red, figure.Green, figure.Red, figure.Black}
	for _, estimator := range which {
		series := figure.Series{Name: names[estimator], Colour: colours[estimator], Style: figure.LinePoints}
		for i, x := range s.values {
			y, standardError := score(s.outcomes[i][estimator])
			series.AddSD(x, y, standardError)
		}
		all = append(all, series)
	}
	return all
}

var snrAxis = figure.Axis{Label: "SNR of one receptor in one frame", Log: true}

func onsetSection(byDarkness, bySNR sweep, trials int) figure.Section {
	p, darkAxis := standard, figure.Axis{Label: "Probability of a dark dot"}
	terms := []int{firstNeighbours, secondNeighbours, threePoint, full}
	return figure.Section{
		Title: "The onset of a three-point correlator",
		Paragraphs: []string{
			fmt.Sprintf("A ring of %d receptors watches as many binary dots for %d ms. The dots move one place every %d ms, which is %d deg/s. "+
				"At each step a dot is redrawn with probability %g, and the prior expects the direction to reverse with probability %g; in the probes it never does. "+
				"Contrast has mean 0 and variance 1, and each voltage has white Gaussian noise.",
				p.dots, (p.frames-1)*stepMs, stepMs, speedDPS, p.pRedraw, p.pReverse),
			"The supplement does not define its model fully. The ring, the step, the contrasts, the noise and the meaning of the two probabilities are assumed, " +
				"and so is the axis of C and D. The figure's trends can be compared with the paper's; its values cannot.",
			"The Reichardt correlator works at any probability of a dark dot, and the three-point term is zero when dark and light are equally likely. " +
				"Each term lowers the error, but all give a small part of the full estimate, and less as the SNR rises. " +
				"That is so for unequal dots. With equal ones, the truncated series overshoots the true speed once the SNR passes about 0.1.",
		},
		Figures: []figure.Figure{{
			Name: "fig-s1", Columns: 2,
			Caption: fmt.Sprintf("Fig. S1. A and B are at an SNR of %g; in C and D a dot is dark with probability %g. "+
				"Each point is from %d trials, or %d for the full estimator, and its bar is a standard error.", p.snr, p.pDark, trials, trials/trialsPerFull),
			Panels: []figure.Panel{
				{Title: "A. Direction", X: darkAxis, Y: figure.Axis{Label: "Fraction correct"}, Series: byDarkness.series(fractionCorrect, terms...)},
				{Title: "B. Correlation", X: darkAxis, Y: figure.Axis{Label: "Correlation with velocity"}, Series: byDarkness.series(correlation, terms...)},
				{
					Title: "C. Error, as terms are added", X: snrAxis, Y: figure.Axis{Label: "Mean square error / speed²"},
					Series: bySNR.series(squaredError, firstNeighbours, bothTwoPoint, allThree, full),
				},
				{
					Title: "D. Size of the estimate", X: snrAxis, Y: figure.Axis{Label: "Mean estimate (deg/s)", Log: true},
					Series: bySNR.series(meanEstimateDPS, firstNeighbours, threePoint, full),
				},
			},
		}},
	}
}

// edges returns those of cells centred on 0, step, 2*step and so on.
func edges(cells int, step float64) []float64 {
	edges := make([]float64, cells+1)
	for i := range edges {
		edges[i] = (float64(i) - 0.5) * step
	}
	return edges
}

func kernelSection() figure.Section {
	n, k := standard.frames, newChain(standard).kernels()
	panel := func(title, other string, value func(a, b int) float64) figure.Panel {
		m := figure.NewMap("Kernel (deg/s)", edges(n, stepMs), edges(n, stepMs), func(a, b int) float64 { return speedDPS * value(a, b) })
		return figure.Panel{Title: title, Map: m, X: figure.Axis{Label: "Time at receptor i (ms)"}, Y: figure.Axis{Label: "Time at receptor " + other + " (ms)"}}
	}
	return figure.Section{
		Title: "The kernels",
		Paragraphs: []string{"Nothing is fitted. Each kernel is a derivative of the posterior mean at zero voltage (Eqs. S15, S16 and S33), " +
			"summed exactly over every movie of the prior. The stripes far from the diagonal are dots that have come round the small ring."},
		Figures: []figure.Figure{{
			Name:    "kernels",
			Caption: fmt.Sprintf("Kernels for a dark dot's probability of %g and an SNR of %g.", standard.pDark, standard.snr),
			Panels: []figure.Panel{
				panel("Reichardt", "i+1", func(a, b int) float64 { return k.first[a*n+b] }),
				panel(fmt.Sprintf("Three-point, with receptor i+1 at %d ms", n/2*stepMs), "i+2", func(a, b int) float64 { return k.three[(a*n+n/2)*n+b] }),
			},
		}},
	}
}

func linearSection(trials int, random *rand.Rand) figure.Section {
	known := image{1, 1, 1, -1, 1, -1, -1, -1}
	correct := []figure.Series{{Name: "known image"}, {Name: "at an unknown place", Colour: figure.Red}}
	size := []figure.Series{{Name: "linear"}, {Name: "full Bayesian", Colour: figure.Black}}
	add := func(s *figure.Series, snr float64, score measure, answers []float64) {
		y, standardError := score(answers)
		s.Style = figure.LinePoints
		s.AddSD(snr, y, standardError)
	}
	for _, snr := range []float64{0.002, 0.005, 0.01, 0.02, 0.05, 0.1} {
		p := standard
		p.snr = snr
		answers := known.tryLinear(p, true, trials, random)
		add(&correct[0], snr, fractionCorrect, answers)
		add(&correct[1], snr, fractionCorrect, known.tryLinear(p, false, trials, random))
		add(&size[0], snr, meanEstimateDPS, answers)
		add(&size[1], snr, meanOf(func(linear float64) float64 { return speedDPS * math.Tanh(linear) }), answers)
	}
	return figure.Section{
		Title: "A linear estimator, for a known image",
		Paragraphs: []string{"An observer who knows the image, and where it starts, has a first-order term (Eq. S37). " +
			"It tells the direction at a much lower SNR than a correlator needs, and is a guess once the image's place is unknown. " +
			"The full estimate is its hyperbolic tangent, in units of the speed."},
		Figures: []figure.Figure{{
			Name:    "linear",
			Caption: fmt.Sprintf("One image of eight dots, turning either way at %d deg/s. Each point is from %d trials.", speedDPS, trials),
			Panels: []figure.Panel{
				{Title: "Direction", X: snrAxis, Y: figure.Axis{Label: "Fraction correct"}, Series: correct},
				{Title: "Size of the estimate", X: snrAxis, Y: figure.Axis{Label: "Mean estimate (deg/s)", Log: true}, Series: size},
			},
		}},
	}
}

func equivalentSNRSection() figure.Section {
	const receptors, directions = 75, 2
	table := [][]string{{"Contrast states, C", "Equivalent SNR"}}
	for _, states := range []float64{2, 10, 100, 1000} {
		table = append(table, []string{fmt.Sprint(states), fmt.Sprintf("%.1f", equivalentSNR(receptors, directions, states))})
	}
	return figure.Section{
		Title: "When the prior matters",
		Paragraphs: []string{fmt.Sprintf("Below the equivalent SNR, ln(C) + ln(R)/N, the prior weighs more than the signal. "+
			"Here there are N = %d receptors and R = %d states of motion.", receptors, directions)},
		Table: table,
	}
}
