package raster

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/outfile"
)

// playTo runs the page's clock by hand, and returns the white area on its canvas and that area's centre, in pixels.
const playTo = `ms => {
	while (clock < ms) refresh(clock = Math.min(ms, clock + 100));
	const {width, height, data} = pen.getImageData(0, 0, canvas.width, canvas.height);
	let area = 0, right = 0, up = 0;
	for (let i = 0; i < width * height; i++) {
		const white = data[4 * i] / 255;
		area += white, right += white * (i % width + 0.5 - width / 2), up += white * (height / 2 - Math.floor(i / width) - 0.5);
	}
	return [area, right / area || 0, up / area || 0];
}`

func TestThePageShowsWhatTheAnalysisExpects(t *testing.T) {
	path := filepath.Join(t.TempDir(), "raster.html")
	if err := outfile.Write(path, WritePage); err != nil {
		t.Fatal(err)
	}
	chromium := launcher.New().Bin(clitest.Program(t, "chromium")).NoSandbox(true).Leakless(false)
	defer chromium.Cleanup()
	browser := rod.New().ControlURL(chromium.MustLaunch()).MustConnect()
	defer browser.MustClose()
	const width, height = 800, 600
	page := browser.MustPage().MustSetViewport(width, height, 1, false).MustNavigate("file://" + path).MustWaitLoad()
	page.MustEval(`() => { window.clock = 0; performance.now = () => clock; window.requestAnimationFrame = f => window.refresh = f }`)
	start := func(distanceMm int) string {
		return page.MustEval(`mm => { form.elements.bar.value = 100; form.elements.distance.value = mm; form.requestSubmit(); return message.value }`, distanceMm).Str()
	}
	if message := start(1000); message != "The dots would not fit. Bring the rig within 473 mm." {
		t.Errorf("from too far away: %q", message)
	}
	start(400)

	const lead, distancePx = 3 * time.Second, 400 * 4
	px := func(deg float64) float64 { return distancePx * math.Tan(deg*math.Pi/180) }
	dotArea := math.Pi * px(DotDeg/2) * px(DotDeg/2)
	for _, want := range []struct {
		at              time.Duration
		area, right, up float64
	}{
		{flash / 2, width * height, 0, 0},
		{flash + pause/2, 0, 0, 0},
		{dotStart(0) + dwell/2, dotArea, px(-8.5), px(8.5)},
		{dotStart(Side+1) + dwell/2, dotArea, px(-8), px(8)},
		{dotStart(Side*Side-2) + dwell/2, dotArea, px(8), px(-8.5)},
		{flashToFlash + flash/2, width * height, 0, 0},
	} {
		got := page.MustEval(playTo, (lead + want.at).Milliseconds()).Arr()
		if math.Abs(got[0].Num()-want.area) > 0.05*want.area || math.Hypot(got[1].Num()-want.right, got[2].Num()-want.up) > 0.3 {
			t.Errorf("at %v the white's area and centre are %v, want %+v", want.at, got, want)
		}
	}
}
