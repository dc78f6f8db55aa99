package report

import (
	"fmt"
	"math"
	"sync"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording"
)

// Source is an open recording or table.
type Source interface {
	pipeline.Source
	Header() *recording.Header
	Damage() []string
	Close() error
}

// Opener opens an input. Each is opened twice.
type Opener func(name string) (Source, error)

// frame is what a study sees of one instant. Rates are NaN where the gyro has none.
type frame struct {
	estimate.Features
	yawDPS, pitchDPS float64
	walk             *walk
	index            int // counts the frames of all the walks
	quarter          int

	// The survey's frames lack the rest.

	// tick is the time in periods of the slowest walk. It leaps between walks.
	tick uint64
	// shiftedDPS is the yaw rate of another time, for null controls.
	shiftedDPS float64
	// sampled frames are those that the costly studies take.
	sampled bool
	// light is what Log is the log of. Only sampled frames have it.
	light [photodiode.Pixels]float64
}

// usable reports whether the frame has both a view and a yaw rate.
func (f *frame) usable() bool { return f.ValidSites != 0 && !math.IsNaN(f.yawDPS) }

// every reports whether the frame is usable and one of each n. Neighbouring
// frames say nearly the same, so a study loses little by skipping some.
func (f *frame) every(n int) bool { return f.index%n == 0 && f.usable() }

func rateDPS(reading gyro.Reading, axis gyro.Axis) float64 {
	if !reading.Valid[axis] {
		return math.NaN()
	}
	return reading.Rates[axis]
}

// A lane takes every frame in order, and must not change it. Lanes run side by side.
type lane func(*frame)

// batchFrames are enough to be worth waking the lanes for, and few enough to stay in cache.
const batchFrames = 400

// dealer makes frames of walks, and deals them to lanes a batch at a time.
type dealer struct {
	lanes    []lane
	settings estimate.Settings
	blocks   *blocks
	dealt    int

	filling, working []frame
	busy             sync.WaitGroup
}

func newDealer(settings estimate.Settings, blocks *blocks, lanes ...lane) *dealer {
	return &dealer{
		lanes: lanes, settings: settings, blocks: blocks,
		filling: make([]frame, 0, batchFrames), working: make([]frame, 0, batchFrames),
	}
}

// deal reads at most limit frames of a walk, and returns once the lanes have had them.
// Complete is given each frame first, with its number of periods since the walk began.
func (d *dealer) deal(w *walk, source Source, limit int, complete func(f *frame, periods uint64)) (frames int, err error) {
	defer d.busy.Wait()
	defer d.flush()
	extractor := estimate.NewExtractor(d.settings, w.rateHz)
	var firstSeq uint64
	for o, err := range pipeline.Observations(source) {
		if err != nil || frames == limit {
			return frames, err
		}
		if frames == 0 {
			firstSeq = o.Seq
		}
		d.filling = d.filling[:len(d.filling)+1]
		f := &d.filling[len(d.filling)-1]
		f.Features = *extractor.Update(o.Seq, o.Trigger, &o.Image)
		f.yawDPS, f.pitchDPS = rateDPS(o.Gyro, gyro.Yaw), rateDPS(o.Gyro, gyro.Pitch)
		f.walk, f.index = w, d.dealt
		if f.quarter, f.sampled = d.blocks.advance(1 / w.rateHz); f.sampled {
			f.light = o.Image.Light
		}
		complete(f, o.Seq-firstSeq)
		if frames, d.dealt = frames+1, d.dealt+1; len(d.filling) == batchFrames {
			d.flush()
		}
	}
	return frames, nil
}

// flush sets the lanes to work on one batch, while the next is filled.
func (d *dealer) flush() {
	d.busy.Wait()
	batch := d.filling
	d.filling, d.working = d.working[:0], batch
	for _, take := range d.lanes {
		d.busy.Go(func() {
			for i := range batch {
				take(&batch[i])
			}
		})
	}
}

// ticksBetweenWalks is longer than any study's memory.
const ticksBetweenWalks = 1 << 20

// replay deals the surveyed frames again, and no others, even if a recording has grown.
func (s *survey) replay(open Opener, lanes []lane) error {
	d := newDealer(s.settings, newBlocks(s.sampledFraction()), lanes...)
	delayed := s.lastYawsDPS()
	var tick uint64
	for _, w := range s.walks {
		source, err := open(w.name)
		if err != nil {
			return err
		}
		start, ticksPerPeriod := tick+ticksBetweenWalks, s.slowestHz/w.rateHz
		frames, err := d.deal(w, source, w.frames, func(f *frame, periods uint64) {
			tick = start + uint64(float64(periods)*ticksPerPeriod)
			slot := &delayed[f.index%len(delayed)]
			f.tick, f.shiftedDPS, *slot = tick, *slot, f.yawDPS
		})
		if source.Close(); err != nil {
			return err
		}
		if frames < w.frames {
			return fmt.Errorf("%s changed while it was being read", w.name)
		}
	}
	return nil
}

// excerpt serves a filter that is shown only some of the frames.
type excerpt struct {
	next    int // index
	resumed estimate.Features
}

// of returns a frame's features, marked as following a gap if they do not follow the last that were asked for.
func (e *excerpt) of(f *frame) *estimate.Features {
	skipped := f.index - e.next
	if e.next = f.index + 1; skipped == 0 {
		return &f.Features
	}
	e.resumed = f.Features
	e.resumed.Gap, e.resumed.Restarted = true, photodiode.AllPixels
	e.resumed.ElapsedS += float64(skipped) / f.walk.rateHz
	return &e.resumed
}
