package sim

import (
	"bufio"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ommatid/ommatid/internal/property"
)

const hdrHeader = "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n"

// The same row of eight pixels, flat and run-length coded: green is 64.5 for the left half, then 128.5 doubled.
var (
	flatRow  = strings.Repeat("\x09\x40\x09\x80", 4) + strings.Repeat("\x09\x80\x09\x81", 4)
	codedRow = "\x02\x02\x00\x08" + "\x88\x09" + "\x84\x40\x04\x80\x80\x80\x80" + "\x88\x09" + "\x84\x80\x84\x81"
)

func decode(text string) (*radiance, error) { return readHDR(bufio.NewReader(strings.NewReader(text))) }

func TestFlatAndCodedRowsDecodeAlike(t *testing.T) {
	scene, err := decode(hdrHeader + flatRow + codedRow + codedRow + flatRow)
	if err != nil {
		t.Fatal(err)
	}
	for row := range scene {
		if scene[row] != scene[0] {
			t.Fatalf("row %d differs from the first", row)
		}
	}
	within(t, "right over left", float64(scene[0][gridWidth/2]/scene[0][gridWidth/2-1])*64.5/257, 0.9999, 1.0001)
}

func TestDamagedPicturesAreRefused(t *testing.T) {
	rows := strings.Repeat(codedRow, 3)
	for cause, text := range map[string]string{
		"not a Radiance":  "\x89PNG",
		"does not end":    "#?RADIANCE\n",
		"32-bit_rle_xyze": strings.Replace(hdrHeader, "rgbe", "xyze", 1),
		"usual":           strings.Replace(hdrHeader, "-Y", "+Y", 1),
		"twice as wide":   strings.Replace(hdrHeader, "-Y 4", "-Y 2000000000", 1),
		"pixels wide":     strings.Replace(hdrHeader, "+X 8", "+X 2000000000", 1),
		"cut short":       hdrHeader + rows,
		"claims 9":        hdrHeader + rows + "\x02\x02\x00\x09",
		"does not fit":    hdrHeader + rows + "\x02\x02\x00\x08\x89\x01",
	} {
		if _, err := decode(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestAnyChangedByteGivesAnErrorOrFiniteLight(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := []byte(hdrHeader + flatRow + strings.Repeat(codedRow, 3))
		text[rapid.IntRange(0, len(text)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "value")
		scene, err := decode(string(text))
		for row := 0; err == nil && row < gridHeight; row += gridHeight / 4 {
			for _, light := range &scene[row] {
				if !(light >= 0 && light < math.MaxFloat32) {
					t.Fatalf("light %g", light)
				}
			}
		}
	})
}
