package raster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Result is each channel's point spread. A dead channel has the nominal one.
type Result struct {
	// Channel gives, for each pixel, the channel that its fibre feeds.
	Channel []int `json:"channel"`
	// Centre is by channel, from the optical axis: the direction that makes the errors average zero.
	Centre []photodiode.Point `json:"centre"`
	// BlurDeg is the s.d. of the point spread, without the dot's own width.
	BlurDeg []float64 `json:"blur_deg"`
	Dead    []int     `json:"dead_channels"`
	// Aim is where the optical axis met the screen.
	Aim photodiode.Point `json:"aim"`
	// Responses are scaled to run from 0 to 1 in each live channel.
	Responses *Responses `json:"-"`
}

const (
	// minPeak is how many times its noise a channel's response to the dot must be.
	minPeak = 30
	// maxMisfit is the r.m.s. departure from a Gaussian, over its peak, beyond which the rig must have moved.
	maxMisfit = 0.1
	// maxStrayDeg from its place on the lattice, a pixel is no longer clearly that one.
	maxStrayDeg = photodiode.SpacingDeg / 3
	maxDead     = pixels / 4
)

// Measure reads frames until the film has played, and fits a Gaussian to each channel's response.
func Measure(ctx context.Context, source pipeline.Source) (*Result, error) {
	responses, err := watch(ctx, source)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Centre: make([]photodiode.Point, pixels), BlurDeg: slices.Repeat([]float64{photodiode.BlurDeg}, pixels),
		Dead: []int{}, Responses: responses,
	}
	var live []int
	for channel := range responses {
		if normalise(responses[channel][:]) {
			live = append(live, channel)
		} else {
			r.Dead = append(r.Dead, channel)
		}
	}
	if len(r.Dead) > maxDead {
		return nil, fmt.Errorf("%d channels did not see the dot clearly; aim at the cross, turn the screen up, and dim the room", len(r.Dead))
	}
	for _, channel := range live {
		if r.Centre[channel], r.BlurDeg[channel], err = fitGaussian(responses[channel][:]); err != nil {
			return nil, fmt.Errorf("%s: %w", daq.ChannelName(channel), err)
		}
	}
	return r, r.register(live)
}

// normalise scales a response to run from its background to its peak, and reports whether it has a clear peak.
func normalise(response []float64) bool {
	known := slices.DeleteFunc(slices.Clone(response), math.IsNaN)
	if 2*len(known) < len(response) {
		return false
	}
	slices.Sort(known)
	background := known[len(known)/2]
	noise, peak := background-known[len(known)/6], known[len(known)-1]-background
	floats.AddConst(-background, response)
	floats.Scale(1/peak, response)
	return peak > minPeak*noise
}

var errNotRound = errors.New("its response is not one round spot; keep the rig and the screen still, and the room's light steady")

// fitGaussian fits a paraboloid to the log of a response near its peak. Weighting by the response evens out the noise.
func fitGaussian(response []float64) (centre photodiode.Point, blurDeg float64, err error) {
	const floor = 0.03
	peak := Place(floats.MaxIdx(response))
	var terms, logs []float64
	for i, value := range response {
		if value > floor {
			x, y := Place(i).RightDeg-peak.RightDeg, Place(i).UpDeg-peak.UpDeg
			terms = append(terms, value, value*x, value*y, value*(x*x+y*y))
			logs = append(logs, value*math.Log(value))
		}
	}
	if len(logs) < 6 {
		return centre, 0, errors.New("it sees the dot at too few places; check the lengths given to the page, and aim at the cross")
	}
	design, want := mat.NewDense(len(logs), 4, terms), mat.NewVecDense(len(logs), logs)
	var c, misfit mat.VecDense
	if c.SolveVec(design, want) != nil {
		return centre, 0, errNotRound
	}
	misfit.MulVec(design, &c)
	misfit.SubVec(&misfit, want)
	variance := -1 / (2 * c.AtVec(3))
	if !(variance > DotDeg*DotDeg/16) || misfit.Norm(2)/math.Sqrt(float64(len(logs))) > maxMisfit {
		return centre, 0, errNotRound
	}
	centre = photodiode.Point{RightDeg: peak.RightDeg + c.AtVec(1)*variance, UpDeg: peak.UpDeg + c.AtVec(2)*variance}
	// A disc adds a sixteenth of its squared diameter to the variance.
	return centre, math.Sqrt(variance - DotDeg*DotDeg/16), nil
}

// register finds the aim that lays the centres on the lattice, and so each one's pixel.
func (r *Result) register(live []int) error {
	// Some pixel belongs to the most central channel. Try each, and keep the aim that leaves least astray.
	anchor := r.Centre[slices.MinFunc(live, func(a, b int) int {
		return cmp.Compare(r.Centre[a].DistanceDeg(photodiode.Point{}), r.Centre[b].DistanceDeg(photodiode.Point{}))
	})]
	leastStray := math.Inf(1)
	for _, nominal := range photodiode.Centres {
		aim := minus(anchor, nominal)
		stray, bias := 0.0, photodiode.Point{}
		for _, channel := range live {
			_, miss := nearest(minus(r.Centre[channel], aim))
			stray += math.Hypot(miss.RightDeg, miss.UpDeg)
			bias.RightDeg, bias.UpDeg = bias.RightDeg-miss.RightDeg/float64(len(live)), bias.UpDeg-miss.UpDeg/float64(len(live))
		}
		if stray < leastStray {
			leastStray, r.Aim = stray, minus(aim, bias)
		}
	}

	found := slices.Repeat([]int{wired.None}, pixels)
	for _, channel := range live {
		r.Centre[channel] = minus(r.Centre[channel], r.Aim)
		pixel, miss := nearest(r.Centre[channel])
		if found[pixel] != wired.None || math.Hypot(miss.RightDeg, miss.UpDeg) > maxStrayDeg {
			return fmt.Errorf("%s looks between the lattice's places; check the lengths given to the page, and that the rig is level", daq.ChannelName(channel))
		}
		found[pixel] = channel
	}
	r.Channel = wired.Complete(found, wired.InOrder())
	for _, channel := range r.Dead {
		r.Centre[channel] = photodiode.Centres[slices.Index(r.Channel, channel)]
	}
	return nil
}

func minus(p, q photodiode.Point) photodiode.Point {
	return photodiode.Point{RightDeg: p.RightDeg - q.RightDeg, UpDeg: p.UpDeg - q.UpDeg}
}

// nearest returns the pixel nearest to a direction, and the direction's offset from it.
func nearest(p photodiode.Point) (pixel int, miss photodiode.Point) {
	for i, centre := range photodiode.Centres {
		if p.DistanceDeg(centre) < p.DistanceDeg(photodiode.Centres[pixel]) {
			pixel = i
		}
	}
	return pixel, minus(p, photodiode.Centres[pixel])
}
