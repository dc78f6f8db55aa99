package figure

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sample has every kind of element, and values that have no place on their axes.
func sample(name string) Figure {
	nan := math.NaN()
	x := []float64{1, 2, 5, 10, 20, 50}
	return Figure{Name: name, Panels: []Panel{
		{Title: "Lines", X: Axis{Label: "Frequency (Hz)", Log: true}, Y: Axis{Label: "SNR", Log: true}, Series: []Series{
			{Name: "a <b>", X: x, Y: []float64{3, 2, nan, 1e-5, 0, -1}, SD: []float64{1, 5, 1, nan, 1, 1}},
			{Name: "points", X: x, Y: x, SD: x, Style: LinePoints, Colour: Red},
		}},
		{Title: "Map", Square: true, Map: &Map{
			Label: "Yaw (deg/s)", XEdges: []float64{0, 1, 3, 4}, YEdges: []float64{0, 1, 2},
			Values: [][]float64{{-1, -1}, {2, 2}, {nan, 3}}, Contours: []float64{0},
		}},
		{Title: "Empty", Y: Axis{Log: true}},
	}}
}

func TestSimulatedFigureSaysSoInBothFiles(t *testing.T) {
	for _, simulated := range []bool{false, true} {
		f := sample("a")
		f.Simulated = simulated
		svg := f.SVG()
		if err := xml.Unmarshal(svg, new(struct{})); err != nil || bytes.Contains(svg, []byte("NaN")) {
			t.Errorf("bad SVG: %v\n%s", err, svg)
		}
		if bytes.Contains(svg, []byte("simulated")) != simulated || bytes.Contains(f.CSV(), []byte("true")) != simulated {
			t.Errorf("wrong stamp when simulated is %t", simulated)
		}
	}
}

func TestCSVHoldsEveryPointAndCell(t *testing.T) {
	f := sample("a")
	rows, err := csv.NewReader(bytes.NewReader(f.CSV())).ReadAll()
	if err != nil || len(rows) != 1+12+6 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for row, want := range map[int][]string{
		3: {"Lines", "a <b>", "5", "", "1", ""}, 15: {"Map", "Yaw (deg/s)", "2", "0.5", "", "2"},
	} {
		if !slices.Equal(rows[row][:6], want) {
			t.Errorf("row %d is %q, want %q", row, rows[row], want)
		}
	}
}

func TestContourInterpolatesAndStopsAtMaskedCells(t *testing.T) {
	m := sample("a").Panels[1].Map
	if got, want := m.contour(0), [][2]node{{{1, 0.5, 0}, {1, 1.5, 0}}}; !slices.Equal(got, want) {
		t.Errorf("contour at 0 is %v, want %v", got, want)
	}
	if got := m.contour(2.5); got != nil {
		t.Errorf("contour beside a masked cell: %v", got)
	}
}

func pageOf(name string) *Page {
	return &Page{Title: "<script>", Sections: []Section{{Figures: []Figure{sample(name)}}}}
}

func names(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var list []string
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return strings.Join(list, " ")
}

func TestPublishReplacesOnlyItsOwnFiles(t *testing.T) {
	folder := Folder{t.TempDir(), "ommatid test"}
	if err := (File{"mine.csv", []byte("precious")}).Save(folder.Path); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"first", "second", "second"} {
		if _, err := folder.Publish(pageOf(name)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := folder.Publish(pageOf("mine")); err == nil || !strings.Contains(err.Error(), "mine.csv is in the way") {
		t.Errorf("publishing over a user's file: %v", err)
	}
	if err := (Folder{folder.Path, "ommatid other"}).Check(); err == nil {
		t.Error("another command may replace the page")
	}
	if got, want := names(t, folder.Path), "index.html mine.csv second.csv second.svg"; got != want {
		t.Errorf("the folder holds %s, want %s", got, want)
	}
	if html, _ := os.ReadFile(filepath.Join(folder.Path, "index.html")); bytes.Contains(html, []byte("<script>")) || bytes.Contains(html, []byte("<b>")) {
		t.Error("text became markup")
	}
}
