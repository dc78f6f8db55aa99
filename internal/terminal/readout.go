package terminal

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/internal/web/api"
)

// shown returns the default estimator, and the paper's own to compare it with.
func shown(s *api.Status) (estimators []api.Estimator) {
	for i, e := range s.Estimators {
		if i == 0 || e.Name == "local" {
			estimators = append(estimators, e)
		}
	}
	return estimators
}

// summary is the readout as one line.
func summary(s *api.Status) string {
	parts := []string{fmt.Sprintf("%7.1f s", s.TimeS)}
	if s.Stale {
		parts = append(parts, "STALE: no frames are coming")
	} else {
		parts = append(parts, "yaw deg/s: gyro "+rate(s.GyroYawDPS))
		for _, e := range shown(s) {
			parts = append(parts, fmt.Sprintf("%s %s (SNR %s)", e.Name, rate(e.YawDPS), snr(s, e)))
		}
	}
	state, _ := recordingState(s)
	parts = slices.Concat(parts, []string{fmt.Sprintf("lost %d", s.Lost), state}, troubles(s))
	if s.Simulated {
		parts = append(parts, "simulated")
	}
	return printable(strings.Join(parts, "  "))
}

// panel is the readout as a block of lines, for 80 columns. If stale is not empty, it says why s is old.
func panel(s *api.Status, stale string) []string {
	title := bold.of(printable(cmp.Or(s.Name, "ommatid"))) + "  " + printable(string(s.Mode)) + "  " + clock(s.TimeS)
	if s.Simulated {
		title += "  " + warn.of("simulated")
	}
	if s.Stale {
		stale = cmp.Or(stale, "no frames are coming")
	}
	if stale != "" {
		title += "  " + alarm.of("STALE: "+stale)
	}

	const row = "%-6s %9s  %9s  %9s  %s" // a narrow terminal cuts the bar, and no number
	ends := fmt.Sprintf("%-*s%*s", barCells, "left", barCells+1, "right")
	lines := []string{title, faint.of(fmt.Sprintf(row, "", "yaw deg/s", "RMS error", "SNR "+live.Bands[0].Name, ends))}
	add := func(name string, dps *float64, rmsError, snr string) {
		if stale != "" {
			dps, rmsError, snr = nil, "", ""
		}
		lines = append(lines, fmt.Sprintf(row, printable(name), bold.of(fmt.Sprintf("%9s", rate(dps))), rmsError, snr, bar(dps)))
	}
	add("gyro", s.GyroYawDPS, "", "")
	for _, e := range shown(s) {
		add(e.Name, e.YawDPS, number("%.1f", e.RMSErrorDPS), snr(s, e))
	}

	lines = append(lines, fmt.Sprintf("%s frames, %s lost; photodiode SNR %s",
		humanize.Comma(int64(s.Frames)), humanize.Comma(int64(s.Lost)), number("%.0f", s.PixelSNR)))
	state, look := recordingState(s)
	if stale != "" {
		state, look = "last seen: "+state, faint
	}
	lines = append(lines, look.of(printable(state))+printable(recordingDetail(s)))
	for _, trouble := range troubles(s) {
		lines = append(lines, alarm.of(printable(trouble)))
	}
	return lines
}

func recordingState(s *api.Status) (string, style) {
	switch r := &s.Recording; r.State {
	case recorder.Idle:
		return "not recording", warn
	case recorder.Recording:
		return "recording " + clock(float64(r.Frames+r.Lost)/s.RateHz), good
	case recorder.Saving:
		return "saving", good
	default:
		return "recording " + strings.ToUpper(string(r.State)), alarm
	}
}

func recordingDetail(s *api.Status) (detail string) {
	r := &s.Recording
	if r.State != recorder.Idle {
		detail = fmt.Sprintf(", on disk up to %.1f s ago", r.SyncAgeS)
	}
	if r.DiskKnown {
		detail += fmt.Sprintf("; room for %s min", humanize.Comma(int64(r.MinutesLeft)))
	}
	return detail
}

// troubles lists what needs the user's attention.
func troubles(s *api.Status) (all []string) {
	if s.Recording.Reason != "" {
		all = append(all, s.Recording.Reason)
	}
	if s.Recording.LowDisk {
		all = append(all, "the disk is nearly full")
	}
	for _, f := range s.Faults {
		all = append(all, fmt.Sprintf("%s %s: %s", f.Chip, f.Fault, f.Remedy))
	}
	if len(s.BadPixels) > 0 {
		all = append(all, fmt.Sprintf("%d of the pixels clipped or faulty", len(s.BadPixels)))
	}
	return all
}

const (
	barCells     = 16 // on each side of zero
	fullScaleDPS = 200
)

// bar points the way that the rig turns.
func bar(dps *float64) string {
	var left, right int
	if dps != nil {
		cells := int(math.Round(max(-1, min(1, *dps/fullScaleDPS)) * barCells))
		left, right = max(0, cells), max(0, -cells)
	}
	return fmt.Sprintf("%*s|%-*s", barCells, strings.Repeat("=", left), barCells, strings.Repeat("=", right))
}

func snr(s *api.Status, e api.Estimator) string {
	if s.AtRest {
		return "at rest"
	}
	return number("%.1f", e.SNR[live.Bands[0].Name])
}

func rate(dps *float64) string { return fmt.Sprintf("%6s", number("%+.1f", dps)) }

func number(format string, x *float64) string {
	if x == nil {
		return "-"
	}
	return fmt.Sprintf(format, *x)
}

func clock(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }
