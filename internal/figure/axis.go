package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// axes returns the panel's axes, with ranges.
func (p *Panel) axes() (x, y Axis) {
	if p.Map != nil {
		return p.X.fitted(p.Map.XEdges, 0), p.Y.fitted(p.Map.YEdges, 0)
	}
	var xs, ys []float64
	for _, s := range p.Series {
		for i := range s.X {
			if s.Style == Guide || !p.X.shows(s.X[i]) || !p.Y.shows(s.Y[i]) {
				continue
			}
			xs, ys = append(xs, s.X[i]), append(ys, s.Y[i])
			if s.SD != nil && finite(s.SD[i]) && !p.Y.Log {
				ys = append(ys, s.Y[i]-s.SD[i], s.Y[i]+s.SD[i])
			}
		}
	}
	return p.X.fitted(xs, 0.03), p.Y.fitted(ys, 0.06)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// shows reports whether a value has a place on the axis, were it long enough.
func (a Axis) shows(v float64) bool { return finite(v) && (v > 0 || !a.Log) }

// fitted returns the axis with a range: its own, or else one around the values.
func (a Axis) fitted(values []float64, padding float64) Axis {
	if a.Min != a.Max {
		return a
	}
	if a.Names != nil {
		a.Min, a.Max = -0.5, float64(len(a.Names))-0.5
		return a
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if a.Log {
			v = math.Log(v)
		}
		low, high = min(low, v), max(high, v)
	}
	if low > high {
		low, high = 0, 0
	}
	room := (high - low) * padding
	if high-low <= 1e-9*math.Abs(high) {
		room = max(math.Abs(high)/10, 0.5)
	}
	if a.Min, a.Max = low-room, high+room; a.Log {
		a.Min, a.Max = math.Exp(a.Min), math.Exp(a.Max)
	}
	return a
}

// place returns a value's coordinate. Charts are linear in it, because gonum
// pads its own logarithmic axes so that panels no longer line up.
func (a Axis) place(v float64) float64 {
	if a.Log {
		return math.Log(v)
	}
	return v
}

// ticks marks round values, on an axis with room for about so many.
func (a Axis) ticks(room float64) (ticks []plot.Tick) {
	low, high := a.Min, a.Max
	for i, name := range a.Names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
	}
	switch {
	case a.Names != nil:
		return ticks
	case a.Log && high/low > 4:
		return logTicks(low, high)
	}
	step := RoundUp((high - low) / min(room, 10))
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		ticks = append(ticks, plot.Tick{Value: min(max(i*step, low), high), Label: tickLabel(i * step)})
	}
	return ticks
}

// RoundUp returns the least of 1, 2 or 5 times a power of ten that is not below a positive v.
func RoundUp(v float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(v)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*decade >= v {
			return multiple * decade
		}
	}
	return 10 * decade
}

func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for multiple := 1; multiple < 10; multiple++ {
			tick := plot.Tick{Value: float64(multiple) * math.Pow10(power)}
			switch {
			case tick.Value < low || tick.Value > high || multiple > 1 && decades > 6:
				continue
			case multiple == 1 && (low < 1e-3 || high > 1e5):
				tick.Label = powerLabel(power)
			case multiple == 1 || decades < 2.5 && (multiple == 2 || multiple == 5):
				tick.Label = tickLabel(tick.Value)
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

func tickLabel(v float64) string {
	return strings.Replace(strconv.FormatFloat(v+0, 'g', 6, 64), "-", "−", 1)
}

func powerLabel(power int) string {
	return "10" + strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[r-'0']
	}, strconv.Itoa(power))
}

func newChart(x, y Axis, size vg.Point) *plot.Plot {
	chart := plot.New()
	chart.BackgroundColor = nil
	x.apply(&chart.X, float64(size.X/32))
	y.apply(&chart.Y, float64(size.Y/22))
	return chart
}

func (a Axis) apply(axis *plot.Axis, room float64) {
	axis.Min, axis.Max, axis.Padding = a.place(a.Min), a.place(a.Max), 0
	ticks := a.ticks(room)
	for i := range ticks {
		ticks[i].Value = a.place(ticks[i].Value)
	}
	axis.Label.Text, axis.Label.Padding = a.Label, 4
	axis.Label.TextStyle = textStyle(labelSize, axis.Label.TextStyle.XAlign, axis.Label.TextStyle.YAlign)
	axis.Tick.Label = textStyle(smallSize, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign)
	axis.Tick.Marker, axis.Tick.Length = plot.ConstantTicks(ticks), 4
	axis.Color, axis.Tick.Color = ink, ink
}

// grid rules faint lines at the labelled ticks of the y axis.
type grid struct{}

// Plot draws the grid.
func (grid) Plot(c draw.Canvas, chart *plot.Plot) {
	_, y := chart.Transforms(&c)
	for _, tick := range chart.Y.Tick.Marker.Ticks(chart.Y.Min, chart.Y.Max) {
		if !tick.IsMinor() && tick.Value > chart.Y.Min {
			c.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.6}, c.Min.X+1, y(tick.Value), c.Max.X, y(tick.Value))
		}
	}
}
