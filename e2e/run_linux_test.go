package e2e

import (
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ommatid/ommatid/internal/clitest"
)

// has reports whether any series of a metric was scraped.
func (s scrape) has(metric string) bool {
	for series := range s {
		if series == metric || strings.HasPrefix(series, metric+"{") {
			return true
		}
	}
	return false
}

// ended reports whether a process is gone, or waits only to be reaped.
func ended(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func signalProcess(t *testing.T, pid int, sig syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, sig); err != nil {
		t.Fatal(err)
	}
}

func TestDemoFollowsTheGyroAndServesItsMetrics(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]func(*testing.T) []string{
		"built in": func(*testing.T) []string { return nil },
		"a real forest and hand": func(t *testing.T) []string {
			return []string{
				"--scene", clitest.Shared(t, "data", "scenes", "forest_slope_1k.hdr"),
				"--motion", clitest.Shared(t, "data", "motion", "broad_15_fast_translation_A.csv"),
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := startDaemon(t, append(flags(t), "--demo")...)
			d.awaitMetric(`estimate_snr_ratio{axis="yaw",band="0-2Hz",estimator="field"}`, 20)
			d.awaitMetric(`photodiode_snr_ratio{pixel="pd30"}`, 100)
			all := d.awaitMetric(`estimate_skill_ratio{axis="yaw",estimator="field"}`, 20)
			for _, metric := range []string{
				"frames_total", `frames_lost_total{cause="missed_tick"}`, "sample_lateness_seconds_bucket", "estimate_latency_seconds_bucket",
				`velocity_degrees_per_second{axis="yaw",source="gyro"}`, `velocity_degrees_per_second{axis="yaw",source="local"}`,
				`velocity_degrees_per_second{axis="roll",source="field"}`, "estimate_squared_error_total", "estimate_gain_ratio",
			} {
				if !all.has(metric) {
					t.Errorf("no %s", metric)
				}
			}
			sampler := d.samplerPID()
			d.stop()
			if readout := d.readout.String(); !strings.Contains(readout, "gyro") || !strings.Contains(readout, "SNR") || strings.Contains(readout, "NaN") {
				t.Errorf("the readout is:\n%s", readout)
			}
			if !ended(sampler) {
				t.Error("the sampler is still running")
			}
		})
	}
}

func TestARigAtRestHasNoSNR(t *testing.T) {
	t.Parallel()
	all := startDaemon(t, "--demo", "--motion", restingHand(t)).awaitMetric("frames_total", 7000)
	if all.has("estimate_snr_ratio") || all.has("estimate_skill_ratio") {
		t.Error("a rig at rest was scored")
	}
	if rms, found := all[`estimate_rms_error_degrees_per_second{axis="yaw",estimator="field"}`]; !found || rms > 2 {
		t.Errorf("the RMS error is %v (found: %v)", rms, found)
	}
}

func TestADeadOrStalledSamplerLeavesADeclaredGap(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := startDaemon(t, "--demo", "--record", dir)
	d.awaitMetric("frames_total", 100)

	first := d.samplerPID()
	signalProcess(t, first, syscall.SIGSTOP)
	d.awaitMetric("frame_age_seconds", 0.3)
	signalProcess(t, first, syscall.SIGCONT)
	d.awaitMetric(`frames_lost_total{cause="missed_tick"}`, 250)

	signalProcess(t, d.samplerPID(), syscall.SIGKILL)
	lost := d.awaitMetric(`frames_lost_total{cause="sampler_restart"}`, 0)[`frames_lost_total{cause="sampler_restart"}`]

	signalProcess(t, d.samplerPID(), syscall.SIGSTOP) // for good, so the supervisor must notice
	if d.awaitMetric("frame_age_seconds", 1.2).has("velocity_degrees_per_second") {
		t.Error("an old velocity is served as if it were current")
	}
	if restarts := d.awaitMetric(`frames_lost_total{cause="sampler_restart"}`, lost)["sampler_restarts_total"]; restarts < 2 {
		t.Errorf("%v restarts", restarts)
	}
	d.stop()
	checkAccounts(t, d, dir)
}

func TestFramesMissedAtTheEndAreDeclared(t *testing.T) {
	t.Parallel()
	stall := func(t *testing.T, flags ...string) (d *daemon, dir string) {
		dir = t.TempDir()
		d = startDaemon(t, append(flags, "--demo", "--record", dir)...)
		d.awaitMetric("frames_total", 0)
		signalProcess(t, d.samplerPID(), syscall.SIGSTOP)
		return d, dir
	}
	t.Run("at a signal", func(t *testing.T) {
		t.Parallel()
		d, dir := stall(t)
		d.awaitMetric("frame_age_seconds", 0.5)
		d.stop()
		if checkAccounts(t, d, dir); infoOf(t, dir).Lost < 500 {
			t.Errorf("%+v", infoOf(t, dir))
		}
	})
	t.Run("at the end of the duration", func(t *testing.T) {
		t.Parallel()
		d, dir := stall(t, "--duration=3s") // no longer than a stalled sampler is waited for
		d.wait()
		checkAccounts(t, d, dir)
		if s := infoOf(t, dir); s.Frames+s.Lost != 3000 {
			t.Errorf("%+v", s)
		}
	})
}

// checkAccounts requires a daemon that has ended and its one recording to agree
// on the frames taken and lost, and those to fill the time that passed.
func checkAccounts(t *testing.T, d *daemon, dir string) {
	t.Helper()
	recordings, _ := filepath.Glob(filepath.Join(dir, "0*"))
	if len(recordings) != 1 {
		t.Fatalf("the recordings are %v", recordings)
	}
	recorded := infoOf(t, recordings[0])
	if counted, want := d.awaitLog(`stopped.*({.*})`)[1], fmt.Sprintf(`{"frames": %d, "lost": %d}`, recorded.Frames, recorded.Lost); counted != want {
		t.Errorf("the daemon counted %s, and the recording has %s", counted, want)
	}
	lengthS := recorded.DurationS
	for _, event := range recorded.Events { // a gap may follow the last frame
		lengthS = max(lengthS, event.Trigger.Seconds())
	}
	if math.Abs(lengthS*1000-float64(recorded.Frames+recorded.Lost)) >= 1 {
		t.Errorf("%d frames and %d lost, in %.4f s", recorded.Frames, recorded.Lost, lengthS)
	}
}

func TestTheSamplerDiesWithTheDaemon(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "--demo")
	sampler := d.samplerPID()
	signalProcess(t, d.cmd.Process.Pid, syscall.SIGKILL)
	eventually(t, "the sampler to end", func() bool { return ended(sampler) })
}

func TestWithoutPrivilegesItSaysSoOnceAndRuns(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(clitest.Program(t, "prlimit"), "--rtprio=0", clitest.Binary(t), "run", "--demo", "--listen=127.0.0.1:0", "--duration=1s")
	if cmd.Dir = "/"; os.Geteuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	d := launch(t, cmd)
	d.wait()
	d.awaitLog(`stopped.*"frames": [1-9]`)
	if n := strings.Count(d.log.String(), "SCHED_FIFO"); n != 1 {
		t.Errorf("it said so %d times", n)
	}
}

func TestSystemdHearsFromTheDaemonOnlyWhileFramesCome(t *testing.T) {
	t.Parallel()
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "s")})
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	hear := func(within time.Duration) string {
		message := make([]byte, 64)
		_ = socket.SetReadDeadline(time.Now().Add(within))
		n, err := socket.Read(message)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatal(err)
		}
		return string(message[:max(n, 0)])
	}
	// A table with a long gap in it is a feed that stops for a while.
	rows := strings.SplitAfter(string(contentOf(t, shortWalk(t, "walk.csv"))), "\n")
	_, cells, _ := strings.Cut(rows[1], ",")
	table := fileWith(t, "pause.csv", []byte(strings.Join(rows[:500], "")+"300,"+cells))

	cmd := exec.Command(clitest.Binary(t), "run", "--replay", table, "--listen=127.0.0.1:0")
	cmd.Env = append(os.Environ(), "NOTIFY_SOCKET="+socket.LocalAddr().String())
	d := launch(t, cmd)
	if ready, alive := hear(patience), hear(patience); ready != "READY=1" || alive != "WATCHDOG=1" {
		t.Errorf("heard %q and %q", ready, alive)
	}
	d.awaitMetric("frames_total", 498)
	eventually(t, "the watchdog to go unfed", func() bool { return hear(time.Second) == "" })
	d.stop()
}

func TestRunRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	file := fileWith(t, "file", nil)
	for cause, args := range map[string][]string{
		"--demo":                 {},
		"need --demo":            {"--replay", file, "--seed=3"},
		"address already in use": {"--demo", "--listen", taken.Addr().String()},
		"no-such.hdr":            {"--demo", "--listen=127.0.0.1:0", "--scene=no-such.hdr"},
		"not an ommatid-model":   {"--demo", "--listen=127.0.0.1:0", "--model", file},
		"not a directory":        {"--demo", "--listen=127.0.0.1:0", "--record", filepath.Join(file, "walks")},
	} {
		if message := clitest.Refused(t, append([]string{"run", "--duration=1s"}, args...)...); !strings.Contains(message, cause) {
			t.Errorf("run %q: %s", args, message)
		}
	}
}

func TestAHangUpEndsTheDaemonOnlyIfItIsNotRecording(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // or the daemons would inherit nohup's deafness
	}
	idle, recording := startDaemon(t, "--demo"), startDaemon(t, "--demo", "--record", t.TempDir())
	for _, d := range []*daemon{idle, recording} {
		d.awaitMetric("frames_total", 300)
		signalProcess(t, d.samplerPID(), syscall.SIGHUP)
		signalProcess(t, d.cmd.Process.Pid, syscall.SIGHUP)
	}
	idle.wait()
	recording.awaitLog("the recording goes on")
	if all := recording.awaitFrames(500); all[recorderIs("idle")] != 0 || all["sampler_restarts_total"] != 0 {
		t.Error("the recording was disturbed")
	}
}

func TestAReaderOfItsOutputMayLeaveOrStopReading(t *testing.T) {
	t.Parallel()
	for _, leave := range []bool{true, false} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		if leave {
			reader.Close()
		} else {
			go func() { _, _ = writer.Write(make([]byte, 1<<20)) }() // fills the pipe
		}
		dir := t.TempDir()
		cmd := exec.CommandContext(t.Context(), clitest.Binary(t), "run", "--demo", "--listen=127.0.0.1:0", "--duration=1.5s", "--record", dir)
		cmd.Stdout, cmd.Stderr = writer, writer
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
		if s := infoOf(t, dir); s.Frames+s.Lost != 1500 || len(s.Damage) > 0 {
			t.Errorf("%+v", s)
		}
	}
}
