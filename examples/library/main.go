// Library runs the estimator inside a program of your own, on images from any
// source. Here they are of a pattern that drifts across the eye at a known rate.
//
//	go run ./examples/library
package main

import (
	"fmt"
	"math"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/field"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	rateHz = 1000
	yawDPS = 40 // the rig turns left, so the image moves right
)

func main() {
	model, err := estimate.LoadModel("") // the built-in one
	if err != nil {
		panic(err)
	}
	extractor := estimate.NewExtractor(model.Settings, rateHz)
	estimator := field.New(rateHz)

	var image photodiode.Image
	for seq := range uint64(rateHz) {
		t := time.Duration(seq) * time.Second / rateHz
		for i, p := range photodiode.Centres {
			image.Light[i] = scene(p.RightDeg-yawDPS*t.Seconds(), p.UpDeg)
		}
		e := estimator.Update(extractor.Update(seq, t, &image))
		if seq%200 == 199 {
			fmt.Printf("%v: yaw %.1f +- %.1f deg/s, valid %t\n", t, e.Rates[gyro.Yaw], e.SD[gyro.Yaw], e.Valid[gyro.Yaw])
		}
	}
}

// scene returns the light, in any linear unit, from a direction.
func scene(rightDeg, upDeg float64) float64 {
	return 3 + math.Sin(0.7*rightDeg+0.3*upDeg) + math.Sin(0.4*rightDeg-0.8*upDeg)
}
