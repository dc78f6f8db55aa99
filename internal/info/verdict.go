package info

import (
	"fmt"
	"math"
	"strings"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// Verdict says whether a walk is worth analysing.
type Verdict string

// The verdicts, from best to worst.
const (
	Usable    Verdict = "usable"
	Flawed    Verdict = "usable with flaws"
	NotUsable Verdict = "not usable"
)

// stillDPS is above a resting gyro's noise, and far below any walk.
const stillDPS = 3

// judge gives the verdict, and the reasons for any but the best, worst first.
func (s *Summary) judge() {
	var fatal, flaws []string
	// weigh counts a fraction as a flaw above its tolerance, and as fatal above a half.
	weigh := func(fraction, tolerance float64, format string) {
		if reason := fmt.Sprintf(format, percent(fraction)); fraction > 0.5 {
			fatal = append(fatal, reason)
		} else if fraction > tolerance {
			flaws = append(flaws, reason)
		}
	}

	weigh(s.lostFraction(), 0.01, "%s of the frames are lost")
	if len(s.Damage) > 0 {
		flaws = append(flaws, "part of it is damaged or cut off")
	}
	if float64(s.Frames) < s.RateHz {
		fatal = append(fatal, "it holds less than a second of frames")
	} else {
		dead := float64(len(s.Light.DeadPixels)) / photodiode.Pixels
		weigh(dead, 0, "%s of the pixels are dead: "+abridge(s.Light.DeadPixels))
		weigh(s.Light.ClippedFraction, 0.01, "%s of the light samples are clipped")
		weigh(s.Light.BadFraction-s.Light.ClippedFraction, 0.01, "%s of the light samples are faulty or missing")
		if s.Light.SceneFraction == 0 {
			fatal = append(fatal, "the photodiodes show nothing but noise: the rig was dark, capped or still")
		} else if s.Light.SceneFraction < 0.5 {
			flaws = append(flaws, "the photodiodes show nothing but noise for "+percent(1-s.Light.SceneFraction)+" of the time")
		}

		if yaw, ok := s.Motion[gyro.Yaw.String()]; !ok {
			flaws = append(flaws, "it has no yaw gyro, so it gives estimates but no fit, score or report")
		} else {
			weigh(yaw.BadFraction, 0.01, "%s of the yaw gyro's samples are clipped or faulty")
			if s.fastestDPS() < stillDPS {
				fatal = append(fatal, "by the gyro, the rig hardly turned")
			}
		}
	}

	s.Reasons = append(append([]string{}, fatal...), flaws...)
	switch {
	case len(fatal) > 0:
		s.Verdict = NotUsable
	case len(flaws) > 0:
		s.Verdict = Flawed
	default:
		s.Verdict = Usable
	}
}

func (s *Summary) lostFraction() float64 { return float64(s.Lost) / float64(max(1, s.Frames+s.Lost)) }

// fastestDPS returns the RMS rate of the axis that turned most.
func (s *Summary) fastestDPS() (fastest float64) {
	for _, motion := range s.Motion {
		fastest = max(fastest, math.Hypot(motion.MeanDPS, motion.SDDPS))
	}
	return fastest
}

func percent(fraction float64) string { return fmt.Sprintf("%.3g%%", 100*fraction) }

// abridge lists pixels in one line.
func abridge(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
