package report

import (
	"math"
	"math/rand/v2"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
)

// photons adds back the shot noise of an eye that catches less light than the camera.
type photons struct {
	survey *survey
	eyes   []*dimEye
}

// dimEye sweeps tau at one flux. It sees the frames that the camera could use, however noisy they become.
type dimEye struct {
	fluxPerS float64
	random   *rand.Rand
	excerpt  excerpt
	noisy    estimate.Features
	bank     filterBank
	sweep    sweep
}

func newPhotons(s *survey, fluxesPerS []float64) *photons {
	p := &photons{survey: s}
	for _, flux := range fluxesPerS {
		p.eyes = append(p.eyes, &dimEye{fluxPerS: flux, random: rand.New(rand.NewPCG(1, math.Float64bits(flux)))})
	}
	return p
}

func (p *photons) lanes() (lanes []lane) {
	for _, eye := range p.eyes {
		lanes = append(lanes, eye.add)
	}
	return lanes
}

func (e *dimEye) add(f *frame) {
	if !f.sampled || f.walk.log.count == 0 {
		return
	}
	e.noisy = *e.excerpt.of(f)
	toLogPhotons := math.Log(e.fluxPerS/f.walk.rateHz) - f.walk.log.mean()
	toPhotons := math.Exp(toLogPhotons)
	for pixel, log := range &f.Log {
		if e.noisy.Log[pixel] = 0; !f.Unusable.Has(pixel) {
			e.noisy.Log[pixel] = logCount(f.light[pixel]*toPhotons, log+toLogPhotons, e.random)
		}
	}
	e.bank.add(&e.sweep, f, &e.noisy)
}

// logCount draws a Poisson count n, given its mean and the log of that, and
// returns ln(n + 1/2): finite in the dark, and unbiased to second order.
func logCount(mean, logMean float64, random *rand.Rand) float64 {
	// From a mean of 10 that log is nearly Gaussian, and far cheaper to draw as one.
	if mean > 10 {
		return logMean + random.NormFloat64()/math.Sqrt(mean)
	}
	return logCounts[min(int(distuv.Poisson{Lambda: mean, Src: random}.Rand()), len(logCounts)-1)]
}

// logCounts holds ln(n + 1/2) for every count that a mean of 10 will ever give.
var logCounts = func() (logs [64]float64) {
	for n := range logs {
		logs[n] = math.Log(float64(n) + 0.5)
	}
	return logs
}()

func (p *photons) section(recorded *smoothing, sum *summary) figure.Section {
	const label = "Flux (photons/s)"
	fluxes := conditions{axis: figure.Axis{Label: label, Log: true}}
	for _, eye := range p.eyes {
		fluxes.values, fluxes.sweeps = append(fluxes.values, eye.fluxPerS), append(fluxes.sweeps, &eye.sweep)
	}
	name := func(flux float64) string { return humanize.SIWithDigits(flux, 1, "") }
	results, panels := fluxes.summarise(name)
	sum.ByFlux = results

	clean := recorded.all()
	tauMs, skill := clean.heldOut().best()
	crossover := clean.crossoverPerDeg()
	panels[1].Series = append(panels[1].Series, reference("as recorded", tauMs.value, fluxes.values))
	panels[2].Series = append(panels[2].Series, reference("as recorded", crossover.value, fluxes.values))
	return figure.Section{
		Title: "Photon noise",
		Paragraphs: []string{"The light is redrawn as Poisson counts, for a receptor that catches the given flux at the input's geometric mean intensity, and tau is swept again on " +
			p.survey.sample() + ". The paper says that the best tau is longer with photon noise, and expects the correlator's range to depend on it."},
		Table: append(conditionTable(label, results, name),
			[]string{"as recorded", number(tauMs.value).String(), number(skill.value).String(), number(crossover.value).String()}),
		Figures: []figure.Figure{{Name: "photons", Caption: "By photon flux. " + conditionsCaption(), Panels: panels}},
	}
}
