package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// placed is a series on its axes.
type placed struct {
	*Series
	xAxis, yAxis Axis
}

// Plot draws the series, clipped to the axes.
func (s placed) Plot(c draw.Canvas, chart *plot.Plot) {
	xAxis, yAxis := s.xAxis, s.yAxis
	toX, toY := chart.Transforms(&c)
	at := func(x, y float64) vg.Point {
		return rounded(vg.Point{X: toX(xAxis.place(x)), Y: toY(yAxis.place(y))})
	}

	var line, upper, lower []vg.Point
	flush := func() {
		s.drawRun(c, line, upper, lower)
		line, upper, lower = nil, nil, nil
	}
	for i, x := range s.X {
		y := s.Y[i]
		if !xAxis.shows(x) || !yAxis.shows(y) {
			flush()
			continue
		}
		line = append(line, at(x, y))
		if s.SD != nil && finite(s.SD[i]) {
			upper, lower = append(upper, at(x, y+s.SD[i])), append(lower, at(x, max(y-s.SD[i], yAxis.Min)))
		}
	}
	flush()
}

// rounded keeps the SVG short: a tenth of a point cannot be seen.
func rounded(p vg.Point) vg.Point {
	return vg.Point{X: vg.Length(math.Round(float64(p.X)*10) / 10), Y: vg.Length(math.Round(float64(p.Y)*10) / 10)}
}

// drawRun draws an unbroken run of points, and the ends of their error bars.
func (s *Series) drawRun(c draw.Canvas, line, upper, lower []vg.Point) {
	// Rounding must not push a point on the edge out of the panel.
	c = draw.Crop(c, -0.1, 0.1, -0.1, 0.1)
	if s.hasPoints() {
		var bars [][]vg.Point
		for i := range upper {
			bars = append(bars, []vg.Point{lower[i], upper[i]})
		}
		stroke(c, draw.LineStyle{Color: s.Colour.rgb(), Width: 0.7}, c.ClipLinesXY(bars...))
		s.drawPoints(c, slices.DeleteFunc(slices.Clone(line), func(p vg.Point) bool { return !c.Contains(p) }))
	} else if len(upper) > 1 {
		tint := s.Colour.rgb()
		tint.A = 0x33
		slices.Reverse(lower)
		c.FillPolygon(tint, c.ClipPolygonXY(slices.Concat(upper, lower)))
	}
	if s.Style != Points {
		stroke(c, s.lineStyle(), c.ClipLinesXY(line))
	}
}

func (s *Series) hasPoints() bool { return s.Style == Points || s.Style == LinePoints }

func (s *Series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.Colour.rgb(), Width: 1.3}
	switch s.Style {
	case Dashed:
		style.Width, style.Dashes = 1.1, []vg.Length{4, 2.5}
	case Guide:
		style.Width, style.Dashes = 0.8, []vg.Length{1.5, 2}
	default:
	}
	return style
}

// stroke draws many lines as one path.
func stroke(c draw.Canvas, style draw.LineStyle, lines [][]vg.Point) {
	var path vg.Path
	for _, line := range lines {
		if len(line) < 2 {
			continue
		}
		path.Move(line[0])
		for _, p := range line[1:] {
			path.Line(p)
		}
	}
	if len(path) > 0 {
		c.SetLineStyle(style)
		c.Stroke(path)
	}
}

func (s *Series) drawPoints(c draw.Canvas, points []vg.Point) {
	radius := vg.Length(2.2)
	if len(s.X) > 30 {
		radius = 1.6
	}
	var path vg.Path
	for _, p := range points {
		path.Move(p.Add(vg.Point{X: radius}))
		path.Arc(p, radius, 0, 2*math.Pi)
	}
	if len(path) > 0 {
		c.SetColor(s.Colour.rgb())
		c.Fill(path)
	}
}

// drawKey draws the series' sample for a legend, rightward from a point.
func (s *Series) drawKey(c draw.Canvas, left vg.Point) {
	line := [][]vg.Point{{left, left.Add(vg.Point{X: keyWidth})}}
	if s.Style != Points {
		stroke(c, s.lineStyle(), line)
	}
	if s.hasPoints() {
		s.drawPoints(c, []vg.Point{left.Add(vg.Point{X: keyWidth / 2})})
	}
}
