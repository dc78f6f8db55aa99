package figure

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
)

// CSV returns the figure's numbers: a row for each point, and for the centre
// of each cell of a map, whose value is z. A missing number is an empty cell.
func (f *Figure) CSV() []byte {
	var out bytes.Buffer
	rows := [][]string{{"panel", "series", "x", "y", "y_sd", "z", "x_quantity", "y_quantity", "simulated"}}
	for _, p := range f.Panels {
		add := func(series string, x, y, sd, z float64) {
			rows = append(rows, []string{
				p.Title, series, p.X.cell(x), p.Y.cell(y), cell(sd), cell(z), p.X.Label, p.Y.Label, strconv.FormatBool(f.Simulated),
			})
		}
		for _, s := range p.Series {
			for i := range s.X {
				sd := math.NaN()
				if s.SD != nil {
					sd = s.SD[i]
				}
				add(s.Name, s.X[i], s.Y[i], sd, math.NaN())
			}
		}
		if p.Map == nil {
			continue
		}
		for i, column := range p.Map.Values {
			for j := range column {
				centre := p.Map.centre(i, j)
				add(p.Map.Label, centre.x, centre.y, math.NaN(), centre.value)
			}
		}
	}
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer takes everything
	return out.Bytes()
}

func (a Axis) cell(v float64) string {
	if i := math.Round(v); i >= 0 && i < float64(len(a.Names)) {
		return a.Names[int(i)]
	}
	return cell(v)
}

func cell(v float64) string {
	if !finite(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}
