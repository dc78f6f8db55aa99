package live

import (
	"math"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/pipeline"
)

// scorer holds each result back until the gyro has shown its instant, and then scores it.
type scorer struct {
	aligner *pipeline.Aligner
	waiting *pipeline.Queue[heldResult]

	tracks   []tracker
	pixels   score.PixelNoise
	speedDPS [gyro.Axes]Histogram
	local    estimate.LocalStats

	periodFrames, period uint64
	quality              *Quality
}

type heldResult struct {
	seq       uint64
	features  estimate.Features
	estimates []estimate.Estimate
}

func newScorer(gyroLag time.Duration, rateHz float64) *scorer {
	aligner := pipeline.NewAligner(gyroLag, rateHz)
	s := &scorer{
		aligner:      aligner,
		waiting:      pipeline.NewQueue[heldResult](aligner.Delay() + 1),
		periodFrames: uint64(math.Ceil(QualityPeriod.Seconds() * rateHz)),
	}
	for i, kind := range pipeline.Estimators {
		for axis := range gyro.Axis(kind.Axes) {
			s.tracks = append(s.tracks, tracker{estimator: i, axis: axis, welch: score.NewWelch(rateHz, spectrumMemoryS)})
		}
	}
	for axis := range s.speedDPS {
		s.speedDPS[axis].Bounds = []float64{1, 2, 5, 10, 20, 50, 100, 150, 200, 300, 500, 750, 1000}
	}
	s.summarise()
	return s
}

func (s *scorer) add(r *pipeline.Result) {
	s.pixels.Add(r.Seq, &r.Image)
	s.aligner.Add(r.Seq, r.Gyro)
	held := s.waiting.Push()
	held.seq, held.features, held.estimates = r.Seq, *r.Features, append(held.estimates[:0], r.Estimates...)
	if s.waiting.Full() {
		s.score(s.waiting.Pop())
	}
	if period := r.Seq / s.periodFrames; period != s.period {
		s.period = period
		s.summarise()
	}
}

func (s *scorer) score(held *heldResult) {
	truth := s.aligner.At(held.seq)
	for axis, valid := range truth.Valid {
		if valid {
			s.speedDPS[axis].add(math.Abs(truth.Rates[axis]))
		}
	}
	if truth.Valid[gyro.Yaw] {
		s.local.Add(&held.features, truth.Rates[gyro.Yaw])
	}
	for i := range s.tracks {
		t := &s.tracks[i]
		if e := &held.estimates[t.estimator]; e.Valid[t.axis] && truth.Valid[t.axis] {
			t.periods[0].Add(e.Rates[t.axis], truth.Rates[t.axis])
			t.welch.Add(held.seq, e.Rates[t.axis], truth.Rates[t.axis])
		}
	}
}

func (s *scorer) summarise() {
	q := &Quality{SpeedDPS: s.speedDPS, Local: s.local}
	for i := range s.tracks {
		q.Tracks = append(q.Tracks, s.tracks[i].closePeriod())
	}
	for pixel := range q.PixelSNR {
		q.PixelSNR[pixel] = s.pixels.SNR(pixel)
	}
	s.quality = q
}

// tracker accumulates a Track.
type tracker struct {
	estimator int
	axis      gyro.Axis
	total     score.Sums
	periods   [RecentPeriods]score.Sums // newest first
	welch     *score.Welch
}

func (t *tracker) closePeriod() Track {
	t.total = t.total.Plus(t.periods[0])
	track := Track{Estimator: pipeline.Estimators[t.estimator].Name, Axis: t.axis, Total: t.total}
	for _, sums := range t.periods {
		track.Recent = track.Recent.Plus(sums)
	}
	copy(t.periods[1:], t.periods[:])
	t.periods[0] = score.Sums{}

	// The spectrum stands still at rest, and would go on showing the last walk's SNR.
	spectrum := t.welch.Spectrum()
	if !track.Recent.Moving() {
		spectrum.Reset()
	}
	track.StepHz, track.LagS = spectrum.StepHz, spectrum.LagS()
	for i, band := range Bands {
		track.BandSNR[i] = spectrum.BandSNR(band.LowHz, band.HighHz)
	}
	track.SNR = make([]float64, min(spectrum.Bins(), int(Bands[len(Bands)-1].HighHz/spectrum.StepHz)+1))
	for bin := range track.SNR {
		track.SNR[bin] = spectrum.SNR(bin)
	}
	return track
}
