package figure

import (
	"image"
	"image/color"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	colourBarWidth vg.Length = 60 // with its labels
	// A map is embedded as an indexed bitmap, a tenth the size of a rectangle for each cell.
	pixelsPerPoint = 2
	shades         = 127
)

// scale returns the ends of the colour scale.
func (m *Map) scale() (low, high float64) {
	values := slices.DeleteFunc(slices.Concat(m.Values...), func(v float64) bool { return !finite(v) })
	axis := Axis{Min: m.Min, Max: m.Max}.fitted(values, 0)
	if axis.Min < 0 && axis.Max > 0 {
		high = max(-axis.Min, axis.Max)
		return -high, high
	}
	return axis.Min, axis.Max
}

// colourScale returns the shades from low to high. None is white, which marks a masked cell.
func colourScale(centred bool) []color.Color {
	colours, spare := moreland.ExtendedBlackBody(), shades/8
	if centred {
		colours, spare = moreland.SmoothBlueRed(), 0
	}
	colours.SetMax(1)
	return colours.Palette(shades + spare).Colors()[:shades]
}

// bitmap paints the values at fractions of a rectangle's width and height.
func (m *Map) bitmap(c draw.Canvas, value func(across, up float64) float64) {
	low, high := m.scale()
	const masked = shades
	palette := append(colourScale(low == -high), color.White)

	width, height := int(c.Size().X*pixelsPerPoint), int(c.Size().Y*pixelsPerPoint)
	picture := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	for row := range height {
		for column := range width {
			shade := uint8(masked)
			if v := value((float64(column)+0.5)/float64(width), 1-(float64(row)+0.5)/float64(height)); finite(v) {
				shade = uint8(min(max((v-low)/(high-low)*shades, 0), shades-1))
			}
			picture.SetColorIndex(column, row, shade)
		}
	}
	c.DrawImage(c.Rectangle, picture)
}

// Plot draws the map and its contours.
func (m *Map) Plot(c draw.Canvas, chart *plot.Plot) {
	m.bitmap(c, func(across, up float64) float64 {
		i := sort.SearchFloat64s(m.XEdges, chart.X.Min+across*(chart.X.Max-chart.X.Min)) - 1
		j := sort.SearchFloat64s(m.YEdges, chart.Y.Min+up*(chart.Y.Max-chart.Y.Min)) - 1
		if i < 0 || i >= len(m.Values) || j < 0 || j >= len(m.Values[i]) {
			return math.NaN()
		}
		return m.Values[i][j]
	})
	toX, toY := chart.Transforms(&c)
	var segments [][]vg.Point
	for _, level := range m.Contours {
		for _, s := range m.contour(level) {
			segments = append(segments, []vg.Point{
				rounded(vg.Point{X: toX(s[0].x), Y: toY(s[0].y)}), rounded(vg.Point{X: toX(s[1].x), Y: toY(s[1].y)}),
			})
		}
	}
	stroke(c, draw.LineStyle{Color: color.Gray{Y: 0x44}, Width: 0.5}, c.ClipLinesXY(segments...))
}

type node struct{ x, y, value float64 }

func (m *Map) centre(i, j int) node {
	return node{(m.XEdges[i] + m.XEdges[i+1]) / 2, (m.YEdges[j] + m.YEdges[j+1]) / 2, m.Values[i][j]}
}

// contour marches over the squares between cell centres, and stops at masked
// cells, which gonum's contour plotter does not.
func (m *Map) contour(level float64) (segments [][2]node) {
	for i := range len(m.XEdges) - 2 {
		for j := range len(m.YEdges) - 2 {
			corners := []node{m.centre(i, j), m.centre(i+1, j), m.centre(i+1, j+1), m.centre(i, j+1)}
			if slices.ContainsFunc(corners, func(n node) bool { return !finite(n.value) }) {
				continue
			}
			var crossings []node
			for k, a := range corners {
				if b := corners[(k+1)%4]; a.value < level != (b.value < level) {
					t := (level - a.value) / (b.value - a.value)
					crossings = append(crossings, node{a.x + t*(b.x-a.x), a.y + t*(b.y-a.y), level})
				}
			}
			for pair := range slices.Chunk(crossings, 2) {
				segments = append(segments, [2]node(pair))
			}
		}
	}
	return segments
}

// drawColourBar draws the scale, level with the data area and rightward from left.
func (m *Map) drawColourBar(data draw.Canvas, left vg.Length) {
	bar := data
	bar.Min.X, bar.Max.X = left+8, left+17
	low, high := m.scale()
	m.bitmap(bar, func(_, up float64) float64 { return low + up*(high-low) })
	y := func(v float64) vg.Length { return bar.Y((v - low) / (high - low)) }
	for _, level := range m.Contours {
		if level > low && level < high {
			bar.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.5}, bar.Min.X, y(level), bar.Max.X, y(level))
		}
	}
	for _, tick := range (Axis{Min: low, Max: high}).ticks(8) {
		bar.FillText(textStyle(smallSize, draw.XLeft, draw.YCenter), vg.Point{X: bar.Max.X + 3, Y: y(tick.Value)}, tick.Label)
	}
	label := textStyle(labelSize, draw.XCenter, draw.YBottom)
	label.Rotation = math.Pi / 2
	bar.FillText(label, vg.Point{X: left + colourBarWidth - 2, Y: bar.Center().Y}, m.Label)
}
