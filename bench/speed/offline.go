//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording"
)

const peers = "bench/speed/peers.py"

// job is an offline command, and the job in peers.py that does the same, if one does.
type job struct{ command, out, peer string }

var jobs = []job{
	{"info", "", "info"},
	{"convert", "out.csv", "convert"},
	{"convert", "out.parquet", "convert"},
	{"estimate --estimator=local", "out.csv", "estimate"},
	{"estimate", "out.csv", ""},
	{"fit", "model.json", "fit"},
	{"report", "report", ""},
	{"calibrate walk", "calibration.json", ""},
}

// offline times every job on a simulated walk in each format.
func (b *bench) offline(length time.Duration, formats ...string) error {
	heading("Command", "Input", "Time (s)", "CPU (s)", "Memory (MB)", "Script's time (s)", "Script's memory (MB)", "Times faster")
	simulate := func(out string) []string {
		return []string{"simulate", "--seed=7", "--duration", length.String(), "--out", out}
	}
	out := b.path("out.arrows")
	if err := b.compare("`simulate` to .arrows | ", out, simulate(out), "simulate", fmt.Sprint(length.Seconds()), out); err != nil {
		return err
	}
	for _, format := range formats {
		input := b.path("walk" + format)
		if _, err := timed(exec.Command(b.Program, simulate(input)...)); err != nil {
			return err
		}
		for _, j := range jobs {
			if j.command == "calibrate walk" && length < time.Minute {
				continue // it would refuse so short a walk
			}
			if err := b.compareJob(j, input, format); err != nil {
				return err
			}
		}
		if err := os.Remove(input); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) compareJob(j job, input, format string) error {
	name, out, args := "`"+j.command+"`", b.path("none"), append(strings.Fields(j.command), input)
	if j.out != "" {
		out = b.path(j.out)
		args = append(args, "--out", out)
	}
	if j.command == "convert" {
		if name += " to " + strings.TrimPrefix(j.out, "out"); strings.HasSuffix(j.out, format) {
			return nil
		}
	}
	return b.compare(name+" | "+format, out, args, j.peer, input, out)
}

// slowS is the time beyond which a command with no peer is run only once.
const slowS = 5

// compare prints a row for a command and its peer, which both write to out.
func (b *bench) compare(label, out string, args []string, peer string, peerArgs ...string) error {
	contender := func(program string, args ...string) func() (figures, error) {
		return func() (figures, error) {
			c, err := timed(exec.Command(program, args...))
			return figures{c.wallS, c.cpuS, c.peakMB}, errors.Join(err, os.RemoveAll(out))
		}
	}
	ours := contender(b.Program, args...)
	if peer == "" || b.Python == "" {
		results, err := alternate(1, ours)
		if err == nil && results[0][0] < slowS && b.Rounds > 1 {
			results, err = alternate(b.Rounds, ours)
		}
		if err == nil {
			fmt.Printf("| %s | %.2f | %.2f | %.0f | | | |\n", label, results[0][0], results[0][1], results[0][2])
		}
		return err
	}
	results, err := alternate(b.Rounds, ours, contender(b.Python, append([]string{peers, peer}, peerArgs...)...))
	if err == nil {
		us, them := results[0], results[1]
		fmt.Printf("| %s | %.2f | %.2f | %.0f | %.2f | %.0f | %.1f |\n", label, us[0], us[1], us[2], them[0], them[2], them[0]/us[0])
	}
	return err
}

// marathon runs each command once on five hours, which the scripts could not hold in memory.
func (b *bench) marathon() error {
	alone := *b
	alone.Rounds, alone.Python = 1, ""
	return alone.offline(5*time.Hour, ".arrows")
}

// local times the local estimator at all 37 sites, on frames in memory and on one core.
func (b *bench) local() error {
	const frames = 120_000
	input := b.path("local.arrows")
	if _, err := timed(exec.Command(b.Program, "simulate", "--seed=7", fmt.Sprint("--duration=", frames, "ms"), "--out", input)); err != nil {
		return err
	}
	reader, err := recording.Open(input, recording.Options{})
	if err != nil {
		return err
	}
	defer reader.Close()
	var samples []daq.Sample
	for sample, err := range pipeline.Samples(reader) {
		if err != nil {
			return err
		}
		samples = append(samples, *sample)
	}
	model, err := estimate.LoadModel("")
	if err != nil {
		return err
	}

	results, err := alternate(b.Rounds, func() (figures, error) {
		processor, local, began := pipeline.NewProcessor(reader.Layout(), reader.Calibration(), model), model.Local(), time.Now()
		var sum float64
		for i := range samples {
			features := processor.Process(&samples[i]).Features
			for site := range photodiode.SiteCount {
				sum += local.At(features, site)
			}
		}
		return figures{time.Since(began).Seconds(), sum}, nil // the sum keeps the look-ups from being optimised away
	}, func() (figures, error) {
		run, err := timed(exec.Command(b.Python, peers, "local", input, ""))
		seconds, parseErr := strconv.ParseFloat(strings.TrimSpace(run.output), 64)
		return figures{seconds}, errors.Join(err, parseErr)
	})
	if err != nil {
		return err
	}
	heading("ommatid (us a frame)", "NumPy (us a frame)", "Times faster")
	fmt.Printf("| %.2f | %.2f | %.1f |\n", results[0][0]/frames*1e6, results[1][0]/frames*1e6, results[1][0]/results[0][0])
	return nil
}
