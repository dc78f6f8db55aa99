package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/info"
	"github.com/ommatid/ommatid/recording/segment"
)

const (
	framesRecorded = "recording_frames_total"
	syncAge        = "recording_sync_age_seconds"
)

func recorderIs(state string) string { return `recording_state{state="` + state + `"}` }

// dataDisk is an ext4 file system of the test's own, on a loop device.
type dataDisk struct {
	t          *testing.T
	image, dir string
}

func newDataDisk(t *testing.T, megabytes int64) *dataDisk {
	t.Helper()
	if os.Geteuid() != 0 {
		clitest.Lacks(t, "root, to mount a loop device")
	}
	// In memory, so that the time a sync takes does not depend on what else the machine is writing.
	image, err := os.CreateTemp("/dev/shm", "ommatid-test")
	if err != nil {
		clitest.Lacks(t, "/dev/shm")
	}
	d := &dataDisk{t: t, image: image.Name(), dir: t.TempDir()}
	t.Cleanup(func() {
		_ = exec.Command("umount", "--lazy", d.dir).Run() // it may be unmounted already
		os.Remove(d.image)
	})
	if err := errors.Join(image.Truncate(megabytes<<20), image.Close()); err != nil {
		t.Fatal(err)
	}
	d.run("mkfs.ext4", "-q", "-m0", d.image)
	if out, err := exec.Command("mount", "-o", "loop", d.image, d.dir).CombinedOutput(); err != nil {
		clitest.Lacks(t, fmt.Sprintf("loop mounts (%s)", bytes.TrimSpace(out)))
	}
	return d
}

func (d *dataDisk) run(program string, args ...string) {
	d.t.Helper()
	if out, err := exec.Command(clitest.Program(d.t, program), args...).CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (d *dataDisk) walks() string { return filepath.Join(d.dir, "walks") }
func (d *dataDisk) mount()        { d.run("mount", "-o", "loop", d.image, d.dir) }

// unmount waits for the files on the disk to be closed.
func (d *dataDisk) unmount() {
	eventually(d.t, "the disk to be let go", func() bool { return exec.Command("umount", d.dir).Run() == nil })
}

// cutPower stops the file system dead: what it has not synced is discarded, and every later call fails.
func (d *dataDisk) cutPower() {
	const shutdown, withoutFlushing = 0x8004587d, 2 // EXT4_IOC_SHUTDOWN, EXT4_GOING_FLAGS_NOLOGFLUSH
	root, err := os.Open(d.dir)
	if err == nil {
		err = errors.Join(unix.IoctlSetPointerInt(int(root.Fd()), shutdown, withoutFlushing), root.Close())
	}
	if err != nil {
		d.t.Fatal(err)
	}
}

// recordReplay records at real speed. Unlike the demo, a replay misses no tick on a busy machine.
func recordReplay(t *testing.T, length, dir string) *daemon {
	t.Helper()
	walk := filepath.Join(t.TempDir(), "walk.arrows")
	clitest.Run(t, "simulate", "--duration", length, "--out", walk)
	return startDaemon(t, "--replay", walk, "--record", dir)
}

func (d *daemon) kill() {
	_ = d.cmd.Process.Kill()
	<-d.ended
}

// awaitFrames waits for so many more frames to be estimated, and returns that scrape.
func (d *daemon) awaitFrames(more float64) scrape {
	d.t.Helper()
	return d.awaitMetric("frames_total", d.metrics()["frames_total"]+more)
}

// requireWhole checks that a recording has every frame up to one that the daemon had seen.
func requireWhole(t *testing.T, dir string, seen scrape) info.Summary {
	t.Helper()
	s := infoOf(t, dir)
	if s.Lost != 0 || float64(s.Frames) < seen["frames_total"] {
		t.Errorf("%d frames were recorded and %d lost, of at least %v", s.Frames, s.Lost, seen["frames_total"])
	}
	return s
}

func TestRecordKilledLosesAtMostHalfASecond(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for range 4 {
		dir := t.TempDir()
		d := recordReplay(t, "30s", dir)
		d.awaitMetric("frames_total", 600)
		time.Sleep(time.Duration(random.Int64N(int64(segment.BatchSpan))))
		taken := d.metrics()["frames_total"]
		d.kill()
		s := infoOf(t, dir)
		if t.Logf("lost %v frames", taken-float64(s.Frames)); taken-float64(s.Frames) > 500 || s.Lost != 0 || len(s.Damage) != 1 {
			t.Errorf("of %v frames: %+v", taken, s)
		}
	}
}

func TestRecordPowerCutLosesAtMostOneSecond(t *testing.T) {
	t.Parallel()
	disk := newDataDisk(t, 32)
	d := recordReplay(t, "30s", disk.walks())
	taken := d.awaitMetric("frames_total", 3170)["frames_total"] // late in a batch, where a cut costs most
	unsynced := filepath.Join(disk.dir, "unsynced")
	if err := os.WriteFile(unsynced, []byte("control"), 0o600); err != nil {
		t.Fatal(err)
	}
	disk.cutPower()
	d.kill()
	disk.unmount()
	disk.mount()

	if left, _ := os.ReadFile(unsynced); string(left) == "control" {
		t.Fatal("the cut did not discard unsynced writes")
	}
	s := infoOf(t, disk.walks())
	if t.Logf("lost %v frames", taken-float64(s.Frames)); taken-float64(s.Frames) > 1000 || s.Lost != 0 {
		t.Errorf("of %v frames: %+v", taken, s)
	}
}

func TestRecordFrozenDiskLosesNothing(t *testing.T) {
	t.Parallel()
	disk := newDataDisk(t, 32)
	d := recordReplay(t, "2m", disk.walks())
	d.awaitMetric(framesRecorded, 500)
	disk.run("fsfreeze", "--freeze", disk.dir)
	t.Cleanup(func() { _ = exec.Command("fsfreeze", "--unfreeze", disk.dir).Run() }) // or a failure would leave the daemon stuck

	frozen := d.awaitFrames(30_000) // so the estimates went on, and the server too
	if frozen[recorderIs("stalled")] != 1 || frozen[syncAge] < 29 {
		t.Errorf("stalled is %v, and the newest synced frame is %v s old", frozen[recorderIs("stalled")], frozen[syncAge])
	}
	disk.run("fsfreeze", "--unfreeze", disk.dir)
	seen := d.awaitMetric(recorderIs("recording"), 0)
	d.stop()
	if s := requireWhole(t, disk.walks(), seen); len(s.Damage) > 0 {
		t.Error(s.Damage)
	}
}

func TestRecordFullDisk(t *testing.T) {
	t.Parallel()
	disk := newDataDisk(t, 16)
	var room unix.Statfs_t
	ballast := filepath.Join(disk.dir, "ballast")
	if err := unix.Statfs(disk.dir, &room); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(ballast, make([]byte, int64(room.Bavail)*room.Bsize-700<<10), 0o600); err != nil {
		t.Fatal(err)
	}
	d := recordReplay(t, "2m", disk.walks())
	d.awaitMetric(recorderIs("stopped"), 0)
	d.awaitFrames(1000)
	if before, _, stopped := strings.Cut(d.log.String(), "recording has stopped"); !stopped || !strings.Contains(before, "nearly full") {
		t.Error("no warning came before the disk was full")
	}
	if s := infoOf(t, disk.walks()); s.Frames < 1000 || len(s.Damage) > 0 {
		t.Errorf("on the full disk: %+v", s)
	}

	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	seen := d.awaitMetric(recorderIs("recording"), 0)
	d.stop()
	requireWhole(t, disk.walks(), seen)
	if segments, _ := filepath.Glob(filepath.Join(disk.walks(), "*", "*.arrows")); len(segments) != 2 {
		t.Errorf("segments: %q", segments)
	}
}

func TestRecordVanishedDisk(t *testing.T) {
	t.Parallel()
	disk := newDataDisk(t, 32)
	d := recordReplay(t, "2m", disk.walks())
	for _, vanish := range []func(){
		func() { disk.cutPower(); disk.unmount() },
		func() { disk.run("umount", "--lazy", disk.dir) }, // writes to the open file go on succeeding
	} {
		d.awaitFrames(1000)
		vanish()
		d.awaitMetric(recorderIs("stopped"), 0)
		d.awaitFrames(1500)
		if strays, _ := os.ReadDir(disk.dir); len(strays) > 0 {
			t.Fatalf("wrote %v under the mount point", strays)
		}
		disk.mount()
		d.awaitMetric(recorderIs("recording"), 0)
	}
	seen := d.metrics()
	d.stop()
	requireWhole(t, disk.walks(), seen)
}

func TestRecordDemoAccountsForEveryFrame(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new", "walks")
	d := startDaemon(t, "--demo", "--record", dir, "--duration=2s")
	d.wait()
	checkAccounts(t, d, dir)
	if s := infoOf(t, dir); s.Frames+s.Lost != 2000 || !s.Simulated || s.Start.IsZero() || len(s.Damage) > 0 {
		t.Errorf("%+v", s)
	}
}
