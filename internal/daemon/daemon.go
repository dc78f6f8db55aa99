// Package daemon puts the live parts together: a feed of frames, the ring, the
// estimator and recorder goroutines, and the server.
package daemon

import (
	"context"
	"io"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/internal/sampler"
	"github.com/ommatid/ommatid/recording"
)

// Options say what to run. With neither Demo nor Replay, it is the real rig.
type Options struct {
	Config *config.Config
	Demo   *sampler.Demo
	Replay recording.FrameSource
	// RecordDir, if set, is where to start a recording at once.
	RecordDir string
	// Duration counts from the first frame. Zero means until stopped.
	Duration time.Duration
	// Readout is where the terminal readout goes.
	Readout io.Writer
}

// daemon is what the running parts share.
type daemon struct {
	log       *zap.Logger
	config    *config.Config
	about     live.About
	feed      *feed
	recorder  *recorder.Recorder
	recordDir string
	board     live.Board
}

// Run returns once the frames are done, or ctx has ended, and every frame taken has been dealt with.
func Run(ctx context.Context, o Options, log *zap.Logger) error {
	model, err := estimate.LoadModel(o.Config.Model)
	if err != nil {
		return err
	}
	door, err := openDoor(o.Config)
	if err != nil {
		return err
	}
	defer door.Close()
	ring, err := sampler.NewSharedRing(o.rateHz())
	if err != nil {
		return err
	}

	// Stopping runs one way: ctx stops the feed, the feed's end stops the ring's
	// readers, and their end stops everything that only shows their work.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	acquiring, acquisition := errgroup.WithContext(ctx)
	d := &daemon{log: log, config: o.Config}
	if d.feed, err = o.openFeed(acquisition, ring, log); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	header := &d.feed.header
	d.about = live.About{Name: o.Config.Name, Mode: d.feed.mode, Simulated: header.Simulated, Layout: &header.Layout}
	monitor := live.NewMonitor(&header.Layout, header.Calibration, model)
	d.board.Post(monitor.Snapshot(), 0)
	if err := d.openRecorder(ring, o.RecordDir); err != nil {
		return err
	}
	panel, err := d.openPanel()
	if err != nil {
		return err
	}

	showing, stopShowing := context.WithCancel(context.WithoutCancel(ctx))
	var shows sync.WaitGroup
	show := func(what string, run func(context.Context) error) {
		shows.Go(func() {
			if err := run(showing); err != nil {
				log.Error("carrying on without the "+what, zap.Error(err))
			}
		})
	}
	show("server", func(ctx context.Context) error { return d.serve(ctx, door, &o) })
	if panel.Button != nil || panel.LED != nil {
		show("button and indicator", panel.Run)
	}
	shows.Go(func() { d.watch(showing) })
	shows.Go(func() { d.outliveTerminal(showing, stop) })

	acquiring.Go(func() error { return runEstimator(ring.Reader(sampler.EstimatorReader), monitor, &d.board) })
	acquiring.Go(d.recorder.Run)
	acquiring.Go(func() error {
		tail, err := d.feed.run()
		ring.End(tail)
		return err
	})
	err = acquiring.Wait()
	stopShowing()
	shows.Wait()

	last, _ := d.board.Snapshot()
	log.Info("stopped", zap.Uint64("frames", last.Frames), zap.Uint64("lost", last.TotalLost()))
	return err
}
