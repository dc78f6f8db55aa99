// Package figure draws the project's figures in one style, each as SVG with
// its numbers as CSV, and publishes them as a self-contained web page.
//
// A figure is plain data. NaN marks a missing value: a point that is not
// drawn, a break in a line or a masked cell.
package figure

// Figure is a grid of panels.
type Figure struct {
	// Name is the stem of the figure's files.
	Name string
	// Caption goes under the figure on a page.
	Caption string
	Panels  []Panel
	// Columns is the number of panels in a row. Zero puts them all in one.
	Columns int
	// Simulated stamps the picture and every row of its numbers.
	Simulated bool
}

// Panel is one pair of axes. Its legend goes above it, clear of the data.
type Panel struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Map, if there is one, lies under the series.
	Map *Map
	// Square gives the data area equal sides.
	Square bool
}

// Axis describes one axis of a panel.
type Axis struct {
	// Label names the quantity and its unit.
	Label string
	// Log makes the axis logarithmic. Values that are not positive are then missing.
	Log bool
	// Min and Max fix the range, unless they are equal: then it fits the data.
	Min, Max float64
	// Names, if there are any, label the values 0, 1, 2 and so on.
	Names []string
}

// Series is a set of points.
type Series struct {
	// Name goes in the legend, once, unless it is empty.
	Name string
	X, Y []float64
	// SD, if it is given, is drawn as error bars on points and as a band around a line.
	SD     []float64
	Style  Style
	Colour Colour
}

// Style is how a series is drawn.
type Style int

// The styles. A Guide is a thin dotted line that takes no part in fitting the axes.
const (
	Line Style = iota
	Dashed
	Points
	LinePoints
	Guide
)

// Colour is a colour of the palette, which colour-blind readers can tell apart.
type Colour int

// The palette. Consecutive colours suit consecutive series.
const (
	Blue Colour = iota
	Red
	Green
	Orange
	Purple
	Sky
	Black
	Grey
)

// Map is a heat map over cells of any widths, on linear axes.
type Map struct {
	// Label names the quantity and its unit.
	Label string
	// XEdges and YEdges rise, and are finite.
	XEdges, YEdges []float64
	// Values[i][j] fills the cell above XEdges[i] and YEdges[j].
	Values [][]float64
	// Min and Max are the ends of the colour scale, unless they are equal: then
	// it fits the data. A scale that spans zero is centred on it, from blue to red.
	Min, Max float64
	// Contours are the levels to outline.
	Contours []float64
}

// NewMap returns a map with a value for each cell between the edges.
func NewMap(label string, xEdges, yEdges []float64, value func(i, j int) float64) *Map {
	m := &Map{Label: label, XEdges: xEdges, YEdges: yEdges, Values: make([][]float64, len(xEdges)-1)}
	for i := range m.Values {
		for j := range len(yEdges) - 1 {
			m.Values[i] = append(m.Values[i], value(i, j))
		}
	}
	return m
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// AddSD appends a point with its standard deviation.
func (s *Series) AddSD(x, y, sd float64) {
	s.Add(x, y)
	s.SD = append(s.SD, sd)
}
