package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/ommatid/ommatid/internal/clitest"
)

// phone is the page in a headless Chromium of a phone's size.
type phone struct {
	*rod.Page
	t *testing.T
}

func openPhone(t *testing.T, url string) phone {
	chromium := launcher.New().Bin(clitest.Program(t, "chromium")).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").
		Set("disable-background-networking").Set("disable-component-update").Set("disable-sync")
	browser := rod.New().ControlURL(chromium.MustLaunch()).MustConnect()
	t.Cleanup(func() {
		browser.MustClose()
		chromium.Cleanup()
	})
	page := browser.MustPage().MustSetViewport(360, 740, 1, true)
	if err := (proto.EmulationSetTimezoneOverride{TimezoneID: "America/St_Johns"}).Call(page); err != nil {
		t.Fatal(err)
	}
	page.MustEvalOnNewDocument(`
		window.faults = [];
		for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
			addEventListener(kind, e => faults.push(String(e.message ?? e.reason ?? e.blockedURI)));
		window.$ = query => document.querySelector(query);
		window.painted = (id, test) => {
			const canvas = $(id + " canvas"), {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
			return data.filter((_, i) => i % 4 == 0 && test(...data.slice(i, i + 3))).length > 200;
		};
		const TrueDate = Date, aheadMs = TrueDate.parse("2031-01-02T03:04:00-03:30") - TrueDate.now();
		Date.now = () => +new TrueDate() + aheadMs;`)
	return phone{page.MustNavigate(url).MustWaitLoad(), t}
}

func (p phone) await(condition string) {
	p.t.Helper()
	eventually(p.t, "the page to have "+condition, func() bool { return p.MustEval("() => !!(" + condition + ")").Bool() })
}

// send types some words, and presses the button.
func (p phone) send(words string) {
	p.t.Helper()
	p.MustElement("#words").MustInput(words)
	p.MustElement("#submit").MustClick()
	p.await(`!$("#words").value`)
}

// slide presses the stop control at a part of its width, and lets go at another.
func (p phone) slide(from, to float64) {
	box := p.MustElement("#slider").MustShape().Box()
	at := func(part float64) proto.Point { return proto.Point{X: box.X + part*box.Width, Y: box.Y + box.Height/2} }
	p.Mouse.MustMoveTo(at(from).X, at(from).Y).MustDown("left")
	if err := p.Mouse.MoveLinear(at(to), 8); err != nil {
		p.t.Fatal(err)
	}
	p.Mouse.MustUp("left")
}

func TestThePageShowsAndRecordsAWalk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := startIn(t, dir, "--demo", "--listen=0.0.0.0:0", "--inject=clip:pd12")
	link := newCable(t, d)
	p := openPhone(t, link.url+"/?token="+strings.TrimSpace(string(contentOf(t, filepath.Join(dir, "token")))))
	const live = `$("#link").textContent == "Live"`
	for _, condition := range []string{
		live, `!location.search`, `$("#source").innerText == "Simulated data"`,
		`/\d/.test($("#yaw").textContent + $("#gyro").textContent)`,
		`document.querySelectorAll("#eye polygon").length == 61`, `$("#eye .bad title")?.textContent == "pd12"`, `$("#eye .arrow[d^=M]")`,
		`painted("#traces", (r, g, b) => b > r + 100)`, `painted("#map", (r, g, b) => r > b + 50)`,
		`document.documentElement.scrollWidth <= 360`,
	} {
		p.await(condition)
	}

	const recording, marker = `$("#state").textContent.includes("Recording")`, "<img src=x> a jay"
	p.send("pond")
	p.await(recording + ` && /ago/.test($("#sync").textContent)`)
	p.slide(0.95, 0.95) // a pocket's taps
	p.slide(0.1, 0.1)
	p.slide(0.1, 0.6)
	p.send(marker)

	link.target.Store(nil)
	p.await(`$("#link").textContent == "Stale" && $("#state").textContent == "State unknown"`)
	d.awaitMetric(`frames_total`, d.metrics()["frames_total"]+100)
	link.target.Store(d)
	p.await(live + " && " + recording)

	p.slide(0.1, 1)
	p.await(`$("#recordings a:not([hidden])") && /usable/.test($("#recordings .tag").textContent)`)
	name := p.MustElement("#recordings b").MustText()
	if got := infoOf(t, filepath.Join(dir, "recordings", name)); !strings.HasPrefix(name, "0001_2031-01-02_030") || !hasMarker(got.Events, marker) {
		t.Errorf("%s holds %+v", name, got)
	}
	p.await(`fetch($("#recordings a").href).then(reply => window.downloaded = reply.ok), window.downloaded`)

	// A folder may be given any name by hand.
	const markup = "<img src=x>&amp;"
	if err := os.Rename(filepath.Join(dir, "recordings", name), filepath.Join(dir, "recordings", markup)); err != nil {
		t.Fatal(err)
	}
	p.await(`$("#recordings b")?.textContent == "` + markup + `"`)
	p.await(`painted("#spectrum", (r, g, b) => b > r + 100)`)
	if faults := p.MustEval(`() => faults`).Arr(); len(faults) > 0 {
		t.Errorf("the page's errors: %v", faults)
	}
}
