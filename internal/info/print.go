package info

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// Print writes the summary for a person, with the verdict last.
func (s *Summary) Print(to io.Writer) error {
	w := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	section := func(title string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(w, "%s\t%s\n", title, line)
			title = ""
		}
	}
	section("Source", s.source())
	if !s.Start.IsZero() {
		section("Start", s.Start.Format("2006-01-02 15:04:05 -07:00"))
	}
	section("Length", fmt.Sprintf("%v: %d frames at %g Hz", seconds(s.DurationS), s.Frames, s.RateHz))
	section("Lost", s.losses())
	section("Damage", orNone(s.Damage)...)
	if len(s.FaultyFrames) > 0 {
		section("Faults", "frames spoiled: "+tally(s.FaultyFrames))
	}
	section("Clipping", s.clipping())
	section("Dead pixels", orNone([]string{abridge(s.Light.DeadPixels)})...)
	section("Motion", s.motion()...)
	section("Events", s.notableEvents()...)
	section("Verdict", append([]string{strings.ToUpper(string(s.Verdict))}, s.Reasons...)...)
	return w.Flush()
}

func (s *Summary) source() string {
	source := "table"
	if s.Version > 0 {
		source = fmt.Sprintf("recording, format %d, written by ommatid %s", s.Version, s.Software)
	}
	if s.Simulated {
		return "SIMULATED " + source
	}
	return source
}

func (s *Summary) losses() string {
	if s.Lost == 0 {
		return "none"
	}
	return fmt.Sprintf("%d frames (%s): %s; gaps: %d, the longest %v", s.Lost, percent(s.lostFraction()), tally(s.LostByCause), s.Gaps, seconds(s.LongestGapS))
}

func (s *Summary) clipping() string {
	switch {
	case s.Light.ClippedFraction == 0:
		return "none"
	case len(s.Light.ClippedPixels) == 0:
		return percent(s.Light.ClippedFraction) + " of the light samples"
	}
	return percent(s.Light.ClippedFraction) + " of the light samples, in " + abridge(s.Light.ClippedPixels)
}

func (s *Summary) motion() (lines []string) {
	for axis := range gyro.Axis(gyro.Axes) {
		m, ok := s.Motion[axis.String()]
		if !ok {
			continue
		}
		line := fmt.Sprintf("%-5v  s.d. %5.1f  mean %5.1f  peak %6.1f deg/s", axis, m.SDDPS, m.MeanDPS, m.PeakDPS)
		if m.ClippedFraction > 0 {
			line += ", " + percent(m.ClippedFraction) + " clipped"
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return []string{"no gyro"}
	}
	return lines
}

// notableEvents lists every marker, clock step and disk error, and the first few faults.
func (s *Summary) notableEvents() (lines []string) {
	const mostFaults = 10
	faults := 0
	for _, event := range s.Events {
		if event.Kind == segment.Fault {
			faults++
		}
		if event.Kind != segment.Gap && (event.Kind != segment.Fault || faults <= mostFaults) {
			lines = append(lines, fmt.Sprintf("%9.3f s  %s", event.Trigger.Seconds(), describe(event)))
		}
	}
	if faults > mostFaults {
		lines = append(lines, "later faults are listed by --json")
	}
	return lines
}

func describe(event recording.Event) string {
	switch event.Kind {
	case segment.Fault:
		return fmt.Sprintf("chip %q: %s", event.Chip, event.Text)
	case segment.ClockStep:
		return fmt.Sprintf("the wall clock stepped by %v", event.Step.Round(time.Millisecond))
	default:
		return fmt.Sprintf("%s %q", event.Kind, event.Text)
	}
}

func tally(counts map[string]uint64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}

func orNone(lines []string) []string {
	if len(lines) == 0 || lines[0] == "" {
		return []string{"none"}
	}
	return lines
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Millisecond)
}
