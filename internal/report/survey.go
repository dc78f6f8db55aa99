package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

const (
	// With less than this, three quarters cannot be fitted or a spectrum has too few windows.
	minUsableS = 7
	// sampleS is about how much usable time the costly studies take.
	sampleS = 180
	// maxShiftS is the null control's shift, unless that is over a third of the data.
	maxShiftS = 20
)

// walk describes one input.
type walk struct {
	name      string
	rateHz    float64
	simulated bool
	damage    []string
	frames    int
	periods   uint64 // from the first frame to the last, lost ones included
	usableS   float64
	log       moments
}

// survey is what the first pass learns.
type survey struct {
	settings  estimate.Settings
	walks     []*walk
	frames    int
	usableS   float64
	slowestHz float64

	yaw, pitch                         moments
	right, change, curvature, contrast moments // contrast holds logs
	siteFrames                         [photodiode.SiteCount]int
	recentYawsDPS                      []float64 // a ring

	fitters [quarters]*estimate.Fitter
	fitting int // the quarter of the latest frame
	// heldOut holds, for each quarter, what was fitted to the other three.
	heldOut [quarters]fold
}

type fold struct {
	*estimate.Model
	// truncated holds the weights of the Volterra series, cut short at each of kernelTerms.
	truncated [len(kernelTerms)][]float64
}

func newSurvey(names []string, open Opener, settings estimate.Settings) (*survey, error) {
	s := &survey{settings: settings, slowestHz: math.Inf(1)}
	for q := range s.fitters {
		s.fitters[q] = estimate.NewFitter(settings)
	}
	d := newDealer(settings, newBlocks(0), s.fit, s.measure)
	for _, name := range names {
		if err := s.read(d, name, open); err != nil {
			return nil, err
		}
	}
	if s.usableS < minUsableS {
		return nil, s.tooLittle()
	}
	return s, s.fitFolds()
}

func (s *survey) read(d *dealer, name string, open Opener) error {
	source, err := open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	if !source.Layout().HasGyro() {
		return fmt.Errorf("%s: %w", name, pipeline.ErrNoGyro)
	}
	w := &walk{name: name, rateHz: source.Layout().RateHz, simulated: source.Header().Simulated}
	if s.walks == nil {
		s.recentYawsDPS = make([]float64, int(math.Ceil(maxShiftS*min(w.rateHz, 100_000))))
	}
	w.frames, err = d.deal(w, source, math.MaxInt, func(_ *frame, periods uint64) { w.periods = periods + 1 })
	w.damage = source.Damage()
	s.walks, s.slowestHz = append(s.walks, w), min(s.slowestHz, w.rateHz)
	s.frames, s.usableS = s.frames+w.frames, s.usableS+w.usableS
	return err
}

func (s *survey) fit(f *frame) {
	fitter := s.fitters[f.quarter]
	if f.quarter != s.fitting || math.IsNaN(f.yawDPS) {
		s.fitting = f.quarter
		fitter.Skip()
	}
	if !math.IsNaN(f.yawDPS) {
		fitter.Add(&f.Features, f.yawDPS)
	}
}

func (s *survey) measure(f *frame) {
	s.recentYawsDPS[f.index%len(s.recentYawsDPS)] = f.yawDPS
	s.yaw.add(f.yawDPS)
	s.pitch.add(f.pitchDPS)
	if f.usable() {
		f.walk.usableS += 1 / f.walk.rateHz
	}
	// A walk's first usable frame always counts, so that each has a typical light.
	if first := f.usable() && f.walk.log.count == 0; !first && !f.every(11) {
		return
	}
	s.contrast.add(math.Log(contrast(&f.Features)))
	for site := range photodiode.SiteCount {
		if f.ValidSites.Has(site) {
			s.siteFrames[site]++
			f.walk.log.add(f.Log[photodiode.Sites[site].Pixel])
			s.right.add(f.RightPerDeg[site])
			s.change.add(f.TimePerS[site])
			s.curvature.add(curvaturePerDeg2(&f.Features, site))
		}
	}
}

func (s *survey) recordedS() (seconds float64) {
	for _, w := range s.walks {
		seconds += float64(w.frames) / w.rateHz
	}
	return seconds
}

func (s *survey) tooLittle() error {
	recordedS := s.recordedS()
	withYawS := recordedS * s.yaw.count / float64(s.frames)
	switch {
	case recordedS < minUsableS+0.1:
		return fmt.Errorf("too little data: there are %.1f s of frames, and a report needs more than %d s", recordedS, minUsableS)
	case withYawS < minUsableS:
		return fmt.Errorf("too little data: the gyro gives a yaw rate for %.1f s of %.1f s, and a report needs %d s", withYawS, recordedS, minUsableS)
	default:
		return fmt.Errorf("too little data: %.1f s of %.1f s have a usable image, and a report needs %d s; "+
			"the rest is dark, blank or clipped, or comes just after lost frames", s.usableS, recordedS, minUsableS)
	}
}

func (s *survey) fitFolds() error {
	for q := range s.heldOut {
		rest := estimate.NewFitter(s.settings)
		for other, fitter := range s.fitters {
			if other != q {
				rest.Merge(fitter)
			}
		}
		var err error
		if s.heldOut[q].Model, err = rest.Model(); err != nil {
			return fmt.Errorf("%w (a report fits three quarters of the data at a time)", err)
		}
		for i, terms := range kernelTerms {
			if s.heldOut[q].truncated[i], err = rest.VolterraWeights(terms); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *survey) sampledFraction() float64 { return min(1, sampleS/s.usableS) }

// sample names the data that the costly studies take.
func (s *survey) sample() string {
	if s.sampledFraction() == 1 {
		return "all the data"
	}
	return fmt.Sprintf("a sample of about %d s, in blocks spread evenly through the data", sampleS)
}

func (s *survey) shiftFrames() int { return min(s.frames/3, len(s.recentYawsDPS)) }

func (s *survey) shiftS() float64 {
	return s.recordedS() * float64(s.shiftFrames()) / float64(s.frames)
}

// lastYawsDPS returns the rates that the null control's shift carries round to the start.
func (s *survey) lastYawsDPS() []float64 {
	oldest := s.frames % len(s.recentYawsDPS)
	inOrder := slices.Concat(s.recentYawsDPS[oldest:], s.recentYawsDPS[:oldest])
	return inOrder[len(inOrder)-s.shiftFrames():]
}

// localSite is the centre site, unless bad pixels leave it under half the frames of another.
func (s *survey) localSite() int {
	enough := func(site int) bool { return 2*s.siteFrames[site] >= slices.Max(s.siteFrames[:]) }
	sites := sitesOutward()
	return sites[slices.IndexFunc(sites, enough)]
}

func (s *survey) section() figure.Section {
	section := figure.Section{
		Title: "Data and method",
		Paragraphs: []string{
			fmt.Sprintf("The data are cut into blocks of time, %d s long at first and growing to %d s, and dealt at random into four quarters. "+
				"Every score is held out: each quarter is scored by estimators fitted to the other three. "+
				"Every ± and error bar is the standard deviation across the quarters, as in the paper; the standard error of the whole is about half of it.",
				minBlockS, maxBlockS),
			"A usable frame has a yaw rate and a view. Bad and clipped pixels, darkness, blank views and the warm-up after each gap stay out of all fits and scores.",
		},
		Table: [][]string{{"Input", "Source", "Rate (Hz)", "Frames", "Lost", "Usable (s)"}},
	}
	for _, w := range s.walks {
		source := "not marked as simulated"
		if w.simulated {
			source = "simulated"
		}
		section.Table = append(section.Table, []string{
			w.name, source, fmt.Sprintf("%.5g", w.rateHz), fmt.Sprint(w.frames), fmt.Sprint(w.periods - uint64(w.frames)), fmt.Sprintf("%.1f", w.usableS),
		})
		for _, damage := range w.damage {
			section.Paragraphs = append(section.Paragraphs, "Damage: "+damage)
		}
	}
	return section
}
