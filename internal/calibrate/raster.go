package calibrate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/internal/calibrate/raster"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Raster is where each pixel looks, and how sharply.
type Raster struct{ raster.Result }

// MeasureRaster measures frames of a rig that watches the raster page.
func MeasureRaster(ctx context.Context, source pipeline.Source) (*Raster, error) {
	result, err := raster.Measure(ctx, source)
	if err != nil {
		return nil, err
	}
	return &Raster{*result}, nil
}

// Set implements Finding.
func (r *Raster) Set() calibration.Set {
	return calibration.Set{Photodiodes: photodiode.Calibration{Channel: r.Channel, Centre: r.Centre, BlurDeg: r.BlurDeg}}
}

// Summary implements Finding.
func (r *Raster) Summary() string {
	errorsDeg := make([]float64, pixels)
	for pixel, channel := range r.Channel {
		errorsDeg[channel] = r.Centre[channel].DistanceDeg(photodiode.Centres[pixel])
	}
	return fmt.Sprintf("%s\nCentres: %s deg from the lattice\nBlur: %s deg s.d.%s",
		wiringLine(r.Channel), span(errorsDeg, 1, r.Dead), span(r.BlurDeg, 1, r.Dead), deadLine(r.Dead))
}

// Figure implements Plotted. It is the counterpart of Sinha et al.'s Fig. 1c.
func (r *Raster) Figure() *figure.Figure {
	outlines := figure.Series{Name: "fitted, at 1 s.d."}
	centres := figure.Series{Name: "centre", Style: figure.Points}
	nominal := figure.Series{Name: "lattice", Style: figure.Points, Colour: figure.Orange}
	for pixel, channel := range r.Channel {
		nominal.Add(photodiode.Centres[pixel].RightDeg, photodiode.Centres[pixel].UpDeg)
		if slices.Contains(r.Dead, channel) {
			continue
		}
		centre := r.Centre[channel]
		centres.Add(centre.RightDeg, centre.UpDeg)
		for step := range 25 {
			sin, cos := math.Sincos(float64(step) * math.Pi / 12)
			outlines.Add(centre.RightDeg+r.BlurDeg[channel]*cos, centre.UpDeg+r.BlurDeg[channel]*sin)
		}
		outlines.Add(math.NaN(), math.NaN())
	}
	const reachDeg = 7.5
	x := figure.Axis{Label: "Right (deg)", Min: -reachDeg, Max: reachDeg}
	y := figure.Axis{Label: "Up (deg)", Min: -reachDeg, Max: reachDeg}
	return &figure.Figure{Name: "raster", Panels: []figure.Panel{
		{Title: "Response to the dot", X: x, Y: y, Map: r.strongest(), Square: true},
		{Title: "Point spread functions", X: x, Y: y, Series: []figure.Series{outlines, nominal, centres}, Square: true},
	}}
}

// strongest maps the greatest response of any live channel to the dot at each place.
func (r *Raster) strongest() *figure.Map {
	m := &figure.Map{Label: "Share of the peak", Min: 0, Max: 1}
	for i := range raster.Side + 1 {
		edge := (float64(i) - raster.Side/2.0) * raster.StepDeg
		m.XEdges, m.YEdges = append(m.XEdges, edge-r.Aim.RightDeg), append(m.YEdges, edge-r.Aim.UpDeg)
	}
	for column := range raster.Side {
		values := make([]float64, raster.Side)
		for row := range values {
			for channel := range pixels {
				if response := r.Responses[channel][(raster.Side-1-row)*raster.Side+column]; response > values[row] && !slices.Contains(r.Dead, channel) {
					values[row] = response
				}
			}
		}
		m.Values = append(m.Values, values)
	}
	return m
}
