package photodiode_test

import (
	"testing"

	"github.com/ommatid/ommatid/photodiode"
)

func TestPixelsRunDownColumnsFromTheLeft(t *testing.T) {
	for pixel, want := range map[int]photodiode.Point{
		0: {RightDeg: -5.196, UpDeg: 3}, 4: {RightDeg: -5.196, UpDeg: -3}, 5: {RightDeg: -3.897, UpDeg: 3.75},
		26: {UpDeg: 6}, 30: {}, 34: {UpDeg: -6}, 38: {RightDeg: 1.299, UpDeg: 0.75}, 60: {RightDeg: 5.196, UpDeg: -3},
	} {
		if got := photodiode.Centres[pixel]; got.DistanceDeg(want) > 0.001 {
			t.Errorf("pixel %d looks at %+v, not %+v", pixel, got, want)
		}
	}
}

func TestNeighboursRunClockwiseFromAbove(t *testing.T) {
	want := photodiode.Site{Pixel: photodiode.CentrePixel, Neighbours: [6]int{29, 38, 39, 31, 22, 21}}
	if got := photodiode.Sites[photodiode.CentreSite]; got != want {
		t.Errorf("the centre site is %+v, not %+v", got, want)
	}
}
