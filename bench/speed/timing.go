//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
)

// timing compares trigger lateness with cyclictest's wake-up lateness.
func (b *bench) timing() error {
	heading("Machine", "Loop", "Median (us)", "p99 (us)", "Stalls past half a frame")
	for _, loaded := range []bool{false, true} {
		ctx, unload := context.WithCancel(context.Background())
		machine := "idle"
		if loaded {
			machine = "loaded"
			for range runtime.NumCPU() {
				go func() { _ = exec.CommandContext(ctx, "sha256sum", "/dev/zero").Run() }() // until it is killed
			}
		}
		results, err := alternate(b.Rounds, func() (figures, error) { return b.triggerLateness(loaded) }, b.cyclictest)
		if unload(); err != nil {
			return err
		}
		for i, loop := range []string{"ommatid", "cyclictest"} {
			fmt.Printf("| %s | %s | %.1f | %.1f | %.0f |\n", machine, loop, results[i][0], results[i][1], results[i][2])
		}
	}
	return nil
}

func latenessFigures(latenessUs []float64, stalls int) figures {
	return figures{quantile(latenessUs, 0.5), quantile(latenessUs, 0.99), float64(stalls)}
}

// triggerLateness reads each frame's lateness from a recording. A gap counts as
// one tick that was infinitely late, as it would be one sample to cyclictest.
func (b *bench) triggerLateness(saturateHTTP bool) (figures, error) {
	frames, err := b.recordDemo(func(d *demo) {
		for i := 0; saturateHTTP && i < 16; i++ {
			go hammer(d.url + "/metrics")
		}
	})
	var latenessUs []float64
	var stalls int
	for i, f := range frames {
		if latenessUs = append(latenessUs, f.Lateness.Seconds()*1e6); i > 0 && f.Seq > frames[i-1].Seq+1 {
			latenessUs, stalls = append(latenessUs, math.Inf(1)), stalls+1
		}
	}
	if err != nil {
		return nil, err
	}
	return latenessFigures(latenessUs, stalls), nil
}

// hammer asks for a page again and again, until the server has gone.
func hammer(url string) {
	client := http.Client{Transport: new(http.Transport)}
	for {
		response, err := client.Get(url)
		if err != nil {
			return
		}
		_, _ = io.Copy(io.Discard, response.Body) // a failure ends the next request
		_ = response.Body.Close()
	}
}

// recordDemo runs the demo for one run's length, and returns the frames that it recorded.
func (b *bench) recordDemo(started func(*demo), flags ...string) ([]daq.Frame, error) {
	dir := b.path("recordings")
	defer os.RemoveAll(dir)
	d, err := b.startDemo(append(flags, "--record", dir, "--duration", b.Run.String())...)
	if err != nil {
		return nil, err
	}
	started(d)
	if err := d.cmd.Wait(); err != nil {
		return nil, err
	}
	walks, _ := filepath.Glob(filepath.Join(dir, "0*"))
	reader, err := recording.OpenFrames(context.Background(), slices.Max(walks), recording.Options{})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var frames []daq.Frame
	for f, err := range recording.Frames(reader) {
		if err != nil {
			return nil, err
		}
		frames = append(frames, *f)
	}
	return frames, nil
}

func (b *bench) cyclictest() (figures, error) {
	run, err := timed(exec.Command("cyclictest", "-m", "-p80", "-i1000", "--verbose", "--nsecs", fmt.Sprint("--loops=", int(b.Run/time.Millisecond))))
	if err != nil {
		return nil, err
	}
	var latenessUs []float64
	var stalls int
	for line := range strings.Lines(run.output) {
		var thread, loop, ns int
		if _, err := fmt.Sscanf(line, "%d:%d:%d", &thread, &loop, &ns); err == nil {
			if latenessUs = append(latenessUs, float64(ns)/1e3); ns > 500e3 { // as late as the sampler gives a tick up
				stalls++
			}
		}
	}
	return latenessFigures(latenessUs, stalls), nil
}
