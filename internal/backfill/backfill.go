// Package backfill gives a recorded walk the metrics that Prometheus would
// have scraped from it, had anyone been scraping.
package backfill

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/metrics"
	"github.com/ommatid/ommatid/recording"
)

// mode tells backfilled series from a daemon's.
const mode live.Mode = "backfill"

// Options say how to date and label the metrics.
type Options struct {
	// Start is the wall-clock time of the first frame.
	Start time.Time
	// Interval is the time between scrapes.
	Interval      time.Duration
	Job, Instance string
	Model         *estimate.Model
	// SpoolDir is where the samples wait to be sorted. It needs as much room as the output.
	SpoolDir string
}

// Source is a recording or table, read as frames.
type Source interface {
	recording.FrameSource
	LostAtEnds() uint64
}

// Write runs every estimator on a source, and writes its metrics as OpenMetrics.
func Write(w io.Writer, source Source, o Options) error {
	out, err := newExposition(o.SpoolDir)
	if err != nil {
		return err
	}
	defer out.close()

	header := source.Header()
	monitor := live.NewMonitor(&header.Layout, header.Calibration, o.Model)
	registry := o.registry(header, monitor)
	err = play(source, monitor, o.Interval, func(elapsed time.Duration) error {
		families, err := registry.Gather()
		if err != nil {
			return err
		}
		families = slices.DeleteFunc(families, func(f *dto.MetricFamily) bool { return !recorded(f.GetName(), header) })
		return out.add(families, o.Start.Add(elapsed))
	})
	if err != nil {
		return err
	}
	return out.writeTo(w)
}

// registry has the daemon's own collectors, and the labels that a scrape would add.
func (o *Options) registry(header *recording.Header, monitor *live.Monitor) prometheus.Gatherer {
	about := live.About{Mode: mode, Simulated: header.Simulated}
	if cfg, err := config.Parse([]byte(header.Config), ""); err == nil {
		about.Name = cfg.Name
	}
	registry := prometheus.NewRegistry()
	prometheus.WrapRegistererWith(prometheus.Labels{"job": o.Job, "instance": o.Instance}, registry).MustRegister(
		metrics.About(about),
		metrics.Stream(&header.Layout, func() (*live.Snapshot, time.Duration) { return monitor.Snapshot(), 0 }),
	)
	return registry
}

// recorded reports whether a metric follows from the input. The others would be made up.
func recorded(metric string, header *recording.Header) bool {
	switch metric {
	case "ommatid_estimate_latency_seconds", "ommatid_frame_age_seconds":
		return false
	case "ommatid_sample_lateness_seconds":
		return len(header.Layout.Chips) > 0 // no sampler took the frames of a table or a simulation
	default:
		return true
	}
}

// play feeds every frame to the monitor. It scrapes after the first frame of each interval, and after the last of all.
func play(source Source, monitor *live.Monitor, interval time.Duration, scrape func(elapsed time.Duration) error) error {
	var (
		firstSeq              uint64
		started               bool
		elapsed, scraped, due time.Duration
	)
	for f, err := range recording.Frames(source) {
		if err != nil {
			return err
		}
		if !started {
			firstSeq, started = f.Seq, true
		}
		f.Seq -= firstSeq
		elapsed = monitor.Estimate(f).Time
		monitor.Account(f, 0)
		if elapsed >= due {
			if err := scrape(elapsed); err != nil {
				return err
			}
			scraped, due = elapsed, elapsed.Truncate(interval)+interval
		}
	}
	if !started {
		return errors.New("the input has no frames")
	}
	monitor.Lose(daq.Gap{Frames: source.LostAtEnds()})
	// promtool rounds times down to the millisecond, and refuses two values at one time.
	return scrape(max(elapsed, scraped+2*time.Millisecond))
}
