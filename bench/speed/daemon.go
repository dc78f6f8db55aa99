//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/prometheus/procfs"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
)

// daemon measures the recording demo: its cost alone, and its latency to one client.
func (b *bench) daemon() error {
	results, err := alternate(b.Rounds, b.footprint, b.latency)
	if err != nil {
		return err
	}
	heading("Measure", "Result")
	fmt.Printf("| CPU, both processes | %.1f%% of one core |\n| Memory, both processes | %.0f MB |\n", 100*results[0][0], results[0][1])
	fmt.Printf("| Trigger to published estimate, p99 | at most %.2f ms |\n", 1e3*results[1][0])
	fmt.Printf("| Trigger to a client on loopback, median | %.2f ms |\n| The same, p99 | %.2f ms |\n", 1e3*results[1][1], 1e3*results[1][2])
	return nil
}

func (b *bench) footprint() (figures, error) {
	d, err := b.startDemo("--record", b.path("footprint"))
	if err != nil {
		return nil, err
	}
	cpuBeforeS, _, errBefore := d.usage()
	time.Sleep(b.Run)
	cpuS, memoryMB, err := d.usage()
	return figures{(cpuS - cpuBeforeS) / b.Run.Seconds(), memoryMB}, errors.Join(errBefore, err, d.stop())
}

// usage adds up the two processes. Their proportional set sizes count the shared ring once.
func (d *demo) usage() (cpuS, memoryMB float64, err error) {
	samplerPID, _ := strconv.Atoi(d.samplerPID)
	for _, pid := range []int{d.cmd.Process.Pid, samplerPID} {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0, 0, err
		}
		stat, statErr := process.Stat()
		memory, err := process.ProcSMapsRollup()
		if err = errors.Join(statErr, err); err != nil {
			return 0, 0, err
		}
		cpuS, memoryMB = cpuS+stat.CPUTime(), memoryMB+float64(memory.Pss)/1e6
	}
	return cpuS, memoryMB, nil
}

func (b *bench) latency() (figures, error) {
	d, err := b.startDemo("--record", b.path("latency"))
	if err != nil {
		return nil, err
	}
	agesS, streamErr := d.streamAges(b.Run)
	publishedS, err := d.publishedP99()
	if err = errors.Join(streamErr, err, d.stop()); err != nil {
		return nil, err
	}
	return figures{publishedS, quantile(agesS, 0.5), quantile(agesS, 0.99)}, nil
}

// streamAges returns how old each frame was when its line had been read and parsed.
func (d *demo) streamAges(length time.Duration) (agesS []float64, err error) {
	response, err := http.Get(d.url + "/api/v1/stream")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var clock daq.SystemClock
	var line struct {
		Trigger time.Duration `json:"trigger_ns"`
	}
	for lines, end := json.NewDecoder(response.Body), clock.Now()+length; clock.Now() < end; {
		if err := lines.Decode(&line); err != nil {
			return nil, err
		}
		agesS = append(agesS, (clock.Now() - line.Trigger).Seconds())
	}
	return agesS, nil
}

// publishedP99 returns the bound of the histogram bucket that holds the 99th percentile.
func (d *demo) publishedP99() (float64, error) {
	response, err := http.Get(d.url + "/metrics")
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err != nil {
		return 0, err
	}
	histogram := families["ommatid_estimate_latency_seconds"].GetMetric()[0].GetHistogram()
	for _, bucket := range histogram.GetBucket() {
		if float64(bucket.GetCumulativeCount()) >= 0.99*float64(histogram.GetSampleCount()) {
			return bucket.GetUpperBound(), nil
		}
	}
	return math.Inf(1), nil
}

// headroom runs the reference rig faster and faster, recording, on emulated buses that take no time.
func (b *bench) headroom() error {
	heading("Rate (Hz)", "Frames lost")
	for _, rateHz := range []int{1000, 2000, 4000, 6000, 8000, 10000} {
		path := b.path("rig.toml")
		text := bytes.Replace(config.Reference().Source, []byte("rate_hz = 1000"), fmt.Append(nil, "rate_hz = ", rateHz), 1)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return err
		}
		results, err := alternate(b.Rounds, func() (figures, error) {
			frames, err := b.recordDemo(func(*demo) {}, "--config", path)
			return figures{1 - float64(len(frames))/(b.Run.Seconds()*float64(rateHz))}, err
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %.3f%% |\n", rateHz, 100*results[0][0])
	}
	return nil
}
