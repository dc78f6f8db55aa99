package sampler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// A sampler is killed if it takes longer than this to open its rig, to give a frame, or to stop.
const (
	openLimit = time.Minute
	hangLimit = 3 * time.Second
	stopLimit = 2 * time.Second
)

// child is one sampler process.
type child struct {
	cmd    *exec.Cmd
	orders io.WriteCloser
	greeting
}

// startChild returns once the sampler has opened its rig. It stops when ctx ends.
func startChild(ctx context.Context, spec Spec, ring *SharedRing) (*child, error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	c := &child{cmd: exec.CommandContext(ctx, program, Command)}
	c.cmd.Args[0] = os.Args[0]
	c.cmd.ExtraFiles, c.cmd.Stderr, c.cmd.WaitDelay = ring.files(), os.Stderr, stopLimit
	if c.orders, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	c.cmd.Cancel = c.orders.Close
	answers, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the sampler: %w", err)
	}
	defer time.AfterFunc(openLimit, func() { _ = c.cmd.Process.Kill() }).Stop()
	if json.NewEncoder(c.orders).Encode(spec) != nil || json.NewDecoder(answers).Decode(&c.greeting) != nil {
		c.stop()
		return nil, fmt.Errorf("the sampler ended while starting: %v", c.cmd.ProcessState)
	}
	if c.Error != "" {
		c.stop()
		return nil, errors.New(c.Error)
	}
	return c, nil
}

// stop ends a sampler that has not been told to run.
func (c *child) stop() {
	_ = c.orders.Close()
	_ = c.cmd.Wait() // how it ended no longer matters
}

// run starts the frames, and returns when the process has ended.
func (c *child) run(ring *SharedRing) error {
	_ = json.NewEncoder(c.orders).Encode(true) // Wait will tell if it has died
	ended := make(chan error, 1)
	go func() { ended <- c.cmd.Wait() }()

	watchdog := time.NewTicker(hangLimit)
	defer watchdog.Stop()
	for written := ring.Written(); ; {
		select {
		case err := <-ended:
			return err
		case <-watchdog.C:
			if ring.Written() == written {
				_ = c.cmd.Process.Kill() // it may have ended just now
				return fmt.Errorf("no frame for %v: %w", hangLimit, <-ended)
			}
			written = ring.Written()
			watchdog.Reset(hangLimit) // in full, however late this tick was seen
		}
	}
}
