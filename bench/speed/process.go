//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// cost is what a finished command took, and what it printed.
type cost struct {
	wallS, cpuS, peakMB float64
	output              string
}

func timed(cmd *exec.Cmd) (cost, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return cost{
		wallS:  time.Since(began).Seconds(),
		cpuS:   (state.UserTime() + state.SystemTime()).Seconds(),
		peakMB: float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6,
		output: stdout.String(),
	}, nil
}

// demo is a running `ommatid run --demo`.
type demo struct {
	cmd             *exec.Cmd
	url, samplerPID string
}

var (
	loggedURL = regexp.MustCompile(`"url": "(http://[^"/]+)`)
	loggedPID = regexp.MustCompile(`"sampler_pid": (\d+)`)
)

// startDemo returns once frames are flowing.
func (b *bench) startDemo(flags ...string) (*demo, error) {
	d := &demo{cmd: exec.Command(b.Program, append([]string{"run", "--demo", "--listen=127.0.0.1:0"}, flags...)...)}
	d.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	log, err := d.cmd.StderrPipe()
	if err == nil {
		err = d.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(log); d.url == "" || d.samplerPID == ""; {
		if last := lines.Text(); !lines.Scan() {
			return nil, fmt.Errorf("the demo did not start: %s: %w", last, d.cmd.Wait())
		}
		if match := loggedURL.FindStringSubmatch(lines.Text()); match != nil {
			d.url = match[1]
		}
		if match := loggedPID.FindStringSubmatch(lines.Text()); match != nil {
			d.samplerPID = match[1]
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return d, nil
}

func (d *demo) stop() error {
	if err := d.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return d.cmd.Wait()
}
