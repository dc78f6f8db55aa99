package e2e

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

var soakLength = flag.Duration("soak", 18*time.Second, "length of TestSoak")

const (
	soakRounds = 6
	// The sampler is killed in the first rounds only, so that a leak in it has time to show.
	soakKills = 3
)

// footprint is what the daemon holds between rounds, when it has no clients.
type footprint struct{ goroutines, files, heapMB, residentMB, samplerMB float64 }

func TestSoak(t *testing.T) {
	t.Parallel()
	round := *soakLength / soakRounds
	disk := newDataDisk(t, 32+12*int64(soakLength.Minutes()))
	t.Cleanup(func() { _ = exec.Command("fsfreeze", "--unfreeze", disk.dir).Run() }) // or a failure would leave the daemon stuck
	args := []string{"--demo", "--record", disk.walks()}
	for life := range soakRounds - soakKills { // each new sampler suffers them afresh
		for i, fault := range []string{"unplug:adc1", "reset:adc2", "crc:adc3", "repeat:adc4", "slow:adc5", "clip:pd30"} {
			args = append(args, fmt.Sprintf("--inject=%s@%v+%v", fault, time.Duration(life)*round+time.Duration(i+1)*round/16, round/16))
		}
	}
	d := startDaemon(t, args...)

	var held []footprint
	for i := range soakRounds {
		ctx, leave := context.WithCancel(t.Context())
		clients := d.visit(ctx)
		time.Sleep(round / 2)
		disk.run("fsfreeze", "--freeze", disk.dir)
		stall := min(round/3, 30*time.Second)
		time.Sleep(stall)
		disk.run("fsfreeze", "--unfreeze", disk.dir)
		if i < soakKills {
			signalProcess(t, d.samplerPID(), syscall.SIGKILL)
			d.awaitMetric("sampler_restarts_total", float64(i))
		}
		time.Sleep(round/2 - stall)
		leave()
		clients.Wait()
		d.awaitFrames(500)
		d.awaitMetric(recorderIs("recording"), 0)
		held = append(held, d.footprint())
		t.Logf("round %d: %+v", i+1, held[i])
	}

	last := d.metrics()
	d.stop()
	checkAccounts(t, d, disk.walks())
	t.Log(d.awaitLog(`stopped.*`)[0])
	for _, series := range []string{`frames_lost_total{cause="sampler_restart"}`, `chip_faulty_frames_total{chip="adc1",fault="unplugged"}`} {
		if t.Log(series, last[series]); last[series] == 0 {
			t.Error("the soak was too gentle")
		}
	}
	const ringMB = 21 // its pages become resident over the first minute
	early, settled, end := held[1], held[soakKills], held[soakRounds-1]
	if end.goroutines > early.goroutines+3 || end.files > early.files+3 || end.heapMB > early.heapMB+16 ||
		end.residentMB > early.residentMB+ringMB+16 || end.samplerMB > settled.samplerMB+2 {
		t.Error("something grew")
	}
}

// visit scrapes the daemon, and uses it as three open pages do, until ctx ends.
func (d *daemon) visit(ctx context.Context) *sync.WaitGroup {
	var clients sync.WaitGroup
	poll := func(path string, pause time.Duration) {
		clients.Go(func() {
			client := http.Client{Transport: new(http.Transport)}
			defer client.CloseIdleConnections()
			for ; ctx.Err() == nil; time.Sleep(pause) {
				request, _ := http.NewRequestWithContext(ctx, http.MethodGet, d.url+path, nil)
				response, err := client.Do(request)
				if err == nil {
					_, err = io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
				if ctx.Err() == nil && (err != nil || response.StatusCode != http.StatusOK) {
					d.t.Errorf("GET %s: %v, %+v", path, err, response)
					return
				}
			}
		})
	}
	poll("/metrics", 250*time.Millisecond)
	for range 3 {
		poll("/api/v1/stream?rate=100", 0)
		poll("/api/v1/eye", 100*time.Millisecond)
		poll("/api/v1/status", 250*time.Millisecond)
		poll("/api/v1/analysis", 500*time.Millisecond)
		poll("/api/v1/recordings", 500*time.Millisecond)
	}
	return &clients
}

func (d *daemon) footprint() footprint {
	sampler, err := procfs.NewProc(d.samplerPID())
	if err != nil {
		d.t.Fatal(err)
	}
	stat, err := sampler.Stat()
	if err != nil {
		d.t.Fatal(err)
	}
	all := d.metrics()
	return footprint{
		goroutines: all["go_goroutines"], files: all["process_open_fds"],
		heapMB: all["go_memstats_next_gc_bytes"] / 1e6, residentMB: all["process_resident_memory_bytes"] / 1e6,
		samplerMB: float64(stat.ResidentMemory()) / 1e6,
	}
}
