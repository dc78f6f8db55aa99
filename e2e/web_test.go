package e2e

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/internal/web/api"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// startIn runs the daemon with a folder for its recordings and its token.
func startIn(t *testing.T, dir string, args ...string) *daemon {
	t.Helper()
	cmd := exec.Command(clitest.Binary(t), append([]string{"run", "--listen=127.0.0.1:0"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "STATE_DIRECTORY="+dir)
	return launch(t, cmd)
}

func fetched[Reply api.Status | []recorder.Entry](d *daemon, path string) (reply Reply) {
	d.t.Helper()
	if err := json.Unmarshal([]byte(d.get(api.Prefix+path)), &reply); err != nil {
		d.t.Fatal(err)
	}
	return reply
}

// request returns the status code of a request.
func (d *daemon) request(method, path, body string) int {
	d.t.Helper()
	request, err := http.NewRequest(method, d.url+path, strings.NewReader(body))
	if err != nil {
		d.t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (d *daemon) command(name, body string) {
	d.t.Helper()
	if code := d.request(http.MethodPost, api.Prefix+"/record/"+name, body); code != http.StatusOK {
		d.t.Fatalf("%s: status %d", name, code)
	}
}

func (d *daemon) openStream() io.Reader {
	d.t.Helper()
	response, err := http.Get(d.url + api.Prefix + "/stream")
	if err != nil || response.StatusCode != http.StatusOK {
		d.t.Fatalf("the stream: %v, %v", response, err)
	}
	d.t.Cleanup(func() { response.Body.Close() })
	return response.Body
}

func hasMarker(events []recording.Event, text string) bool {
	return slices.ContainsFunc(events, func(e recording.Event) bool { return e.Kind == segment.Marker && e.Text == text })
}

func TestTheStreamAgreesWithEstimateToTheLastFrame(t *testing.T) {
	t.Parallel()
	walk := simulateTo(t, "walk.arrows", "--duration=6s")
	table := estimatesOf(t, walk)
	times, yaw, sd, valid := table.numbers(t, "t_s"), table.numbers(t, "yaw_dps"), table.numbers(t, "yaw_sd_dps"), table.numbers(t, "valid")

	d := startDaemon(t, "--replay", walk)
	var f api.Frame
	for lines, count := json.NewDecoder(d.openStream()), 0; lines.More(); count++ {
		last := f
		if err := lines.Decode(&f); err != nil || count > 0 && (f.Seq != last.Seq+1 || f.TriggerNs <= last.TriggerNs) {
			t.Fatalf("frame %d follows %d: %v", f.Seq, last.Seq, err)
		}
		i := f.Seq
		if math.Abs(f.TimeS-times[i]) > 2e-6 || math.Abs(f.YawDPS-yaw[i]) > 1e-3 || math.Abs(f.YawSDDPS-sd[i]) > 1e-3 || f.YawValid != (valid[i] == 1) || !f.Simulated {
			t.Fatalf("streamed %+v; estimate has %v +- %v at %v s", f, yaw[i], sd[i], times[i])
		}
	}
	if d.wait(); int(f.Seq) != len(yaw)-1 {
		t.Errorf("the stream ended at frame %d of %d", f.Seq, len(yaw))
	}
}

// A replay misses no tick on a busy machine, so any loss here is the clients' doing.
func TestAHundredClientsCostNoFrameAndLittleMemory(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "--replay", simulateTo(t, "walk.arrows", "--duration=60s"))
	const heap = "go_memstats_heap_sys_bytes"
	before := d.metrics()[heap]

	var readers sync.WaitGroup
	var newest [50]atomic.Uint64
	for i := range newest {
		d.openStream() // and never read
		lines := bufio.NewScanner(d.openStream())
		readers.Go(func() {
			for lines.Scan() {
				digits, _, _ := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte(`{"seq":`)), []byte(","))
				seq, _ := strconv.ParseUint(string(digits), 10, 64)
				if last := newest[i].Swap(seq); last != 0 && seq != last+1 {
					t.Errorf("reader %d went from frame %d to %d", i, last, seq)
				}
			}
			if lines.Err() != nil {
				t.Errorf("reader %d: %v", i, lines.Err())
			}
		})
	}
	// By then the others' sockets and queues have overflowed.
	after := d.awaitMetric("frames_total", d.metrics()["frames_total"]+7000)
	if grown := after[heap] - before; grown > 48<<20 {
		t.Errorf("the heap grew by %.0f MB", grown/1e6)
	}
	d.stop()
	readers.Wait()
	totals := d.awaitLog(`stopped.*"frames": (\d+), "lost": (\d+)`)
	for i := range newest {
		if got := fmt.Sprint(newest[i].Load() + 1); got != totals[1] || totals[2] != "0" {
			t.Fatalf("reader %d reached frame %s, and the daemon %s", i, got, totals[0])
		}
	}
}

func TestARecordingMadeThroughTheAPIDownloadsWhole(t *testing.T) {
	t.Parallel()
	d := startIn(t, t.TempDir(), "--demo")
	const marker = "=1+1, \"<b>\"\nnext line"
	d.command("start", `{"name": "../../by the <pond>", "time": "2031-05-06T07:08:09+02:00"}`)
	d.command("marker", fmt.Sprintf(`{"text": %q}`, marker))
	eventually(t, "frames on disk", func() bool { return fetched[api.Status](d, "/status").Recording.Frames > 1000 })
	d.command("stop", "")
	var list []recorder.Entry
	eventually(t, "a verdict", func() bool {
		list = fetched[[]recorder.Entry](d, "/recordings")
		return len(list) == 1 && list[0].Verdict != ""
	})
	if name := list[0].Name; !regexp.MustCompile(`^0001_2031-05-06_0708\d\d_by.the.pond$`).MatchString(name) {
		t.Errorf("the recording is called %q", name)
	}

	content := d.get(api.Prefix + "/recordings/" + list[0].Name + ".zip")
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	unpacked := t.TempDir()
	if err := os.CopyFS(unpacked, archive); err != nil {
		t.Fatal(err)
	}
	got := infoOf(t, filepath.Join(unpacked, list[0].Name))
	if got.Frames != list[0].Frames || len(got.Damage) > 0 || got.Start.Year() != 2031 || !hasMarker(got.Events, marker) {
		t.Errorf("listed %+v, downloaded %+v", list[0], got)
	}
}

func TestOffLoopbackTheTokenIsNeededAndNeverLogged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := startIn(t, dir, "--demo", "--listen=0.0.0.0:0")
	if !strings.HasPrefix(d.url, "http://127.0.0.1:") {
		t.Fatalf("the log gives %s", d.url)
	}
	tokenFile := filepath.Join(dir, "token")
	token := strings.TrimSpace(string(contentOf(t, tokenFile)))
	eventually(t, "health", func() bool { return d.request(http.MethodGet, "/healthz", "") == http.StatusOK })
	d.get("/metrics")
	d.get(api.Prefix + "/status?token=" + token)
	if code := d.request(http.MethodPost, api.Prefix+"/record/start", ""); code != http.StatusUnauthorized {
		t.Errorf("without the token: status %d", code)
	}

	if message := clitest.Refused(t, "watch", d.url+"/?token=wrong"); !strings.Contains(message, "--token-file") {
		t.Errorf("with a wrong token, watch says %q", message)
	}
	qr := exec.Command(clitest.Binary(t), "watch", "--qr", d.url)
	qr.Env = d.cmd.Env
	if out, err := qr.Output(); err != nil || !bytes.Contains(out, []byte("▄")) || !bytes.Contains(out, []byte(d.url+"/?token="+token)) {
		t.Errorf("watch --qr: %v\n%s", err, out)
	}
	eventually(t, "a line of readout", func() bool { return strings.Contains(d.readout.String(), "simulated") })
	if d.stop(); strings.Contains(d.log.String()+d.readout.String(), token) {
		t.Error("the token is in the daemon's output")
	}
}

func TestTheReadoutSaysWhenTheRigIsAtRest(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "--demo", "--motion", restingHand(t))
	eventually(t, "the readout to say so", func() bool { return strings.Contains(d.readout.String(), "(SNR at rest)") })
	if status := fetched[api.Status](d, "/status"); !status.AtRest || status.Estimators[0].SNR["0-2Hz"] != nil {
		t.Errorf("the status is %+v", status)
	}
	d.get(api.Prefix + "/analysis")
}

func TestPipedWatchWritesJSONUntilTheDaemonGoes(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "--demo")
	if message := clitest.Refused(t, "watch", "--qr", d.url); !strings.Contains(message, "loopback") {
		t.Errorf("watch --qr says %q", message)
	}
	var out, message transcript
	watch := exec.CommandContext(t.Context(), clitest.Binary(t), "watch", strings.TrimPrefix(d.url, "http://"))
	watch.Stdout, watch.Stderr = &out, &message
	if err := watch.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "valid lines", func() bool { return strings.Count(out.String(), `"valid":true`) > 3 })
	d.stop()
	if err := watch.Wait(); err == nil || !strings.Contains(message.String(), "no daemon answers") {
		t.Errorf("watch ended with %v: %s", err, &message)
	}
	for line := range strings.Lines(out.String()) {
		var status api.Status
		if err := json.Unmarshal([]byte(line), &status); err != nil || !status.Simulated || status.Estimators[0].Name != "field" {
			t.Fatalf("%v: %s", err, line)
		}
	}
}

func buildExample(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, clitest.Root("examples", name)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func TestTheLibraryExampleFindsItsRate(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(buildExample(t, "library")).Output()
	var yaw, sd float64
	if _, last, _ := strings.Cut(string(out), "999ms: "); err == nil {
		_, err = fmt.Sscanf(last, "yaw %f +- %f deg/s, valid true", &yaw, &sd)
	}
	if err != nil || math.Abs(yaw-40) > 2 {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheStreamExampleAddsUpATurn(t *testing.T) {
	t.Parallel()
	example := buildExample(t, "stream")
	motion := "t_s,yaw_dps,pitch_dps,roll_dps\n"
	for i := range 2000 {
		motion += fmt.Sprintf("%g,50,0,0\n", float64(i)/100)
	}
	d := startDaemon(t, "--replay", simulateTo(t, "walk.arrows", "--duration=15s", "--motion", fileWith(t, "turn.csv", []byte(motion))))
	var out transcript
	client := exec.CommandContext(t.Context(), example, d.url)
	client.Stdout, client.Stderr = &out, &out
	if err := client.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "three headings", func() bool { return strings.Count(out.String(), "\n") >= 3 })
	d.stop()
	err := client.Wait()
	var timeS, headingDeg [3]float64
	for i, line := range strings.Split(out.String(), "\n")[:3] {
		_, _ = fmt.Sscanf(line, "%f s: heading %f deg", &timeS[i], &headingDeg[i]) // a bad line gives a bad rate
	}
	if dps := (headingDeg[2] - headingDeg[1]) / (timeS[2] - timeS[1]); err != nil || !(math.Abs(dps-50) < 5) {
		t.Errorf("%v\n%s", err, &out)
	}
}

// cable carries connections to a daemon, so that a test can pull it and plug it in again.
type cable struct {
	url    string
	target atomic.Pointer[daemon] // while it is nil, the link is silent, as Wi-Fi is out of range
}

func newCable(t *testing.T, d *daemon) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	c := &cable{url: "http://" + listener.Addr().String()}
	c.target.Store(d)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.carry(near, c.target.Load())
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn, d *daemon) {
	defer near.Close()
	if d == nil {
		return
	}
	far, err := net.Dial("tcp", strings.TrimPrefix(d.url, "http://"))
	if err != nil {
		return
	}
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, near) // either end may hang up
	}()
	buffer := make([]byte, 1<<16)
	for n, err := far.Read(buffer); err == nil; n, err = far.Read(buffer) {
		if c.target.Load() == d {
			_, _ = near.Write(buffer[:n])
		}
	}
}
