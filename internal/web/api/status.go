package api

import (
	"math"
	"slices"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/build"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Status is the state of a daemon at a glance.
type Status struct {
	Frame // the newest

	Name    string    `json:"name"`
	Version string    `json:"version"`
	Mode    live.Mode `json:"mode"`
	RateHz  float64   `json:"rate_hz"`
	// Stale is true while no frames come. AgeS is the time since they last did.
	Stale bool    `json:"stale"`
	AgeS  float64 `json:"age_s"`

	Frames    uint64      `json:"frames"`
	Lost      uint64      `json:"lost"`
	Faults    []ChipFault `json:"faults"`
	BadPixels []string    `json:"bad_pixels"`
	// PixelSNR is the median over the photodiodes.
	PixelSNR *float64 `json:"photodiode_snr"`

	// AtRest is true when the gyro has lately shown too little yaw to score against.
	AtRest bool `json:"at_rest"`
	// Estimators begins with the default.
	Estimators []Estimator     `json:"estimators"`
	Recording  recorder.Status `json:"recording"`
}

// ChipFault is a chip that is faulty now.
type ChipFault struct {
	Chip   string `json:"chip"`
	Fault  string `json:"fault"`
	Remedy string `json:"remedy"`
}

// Estimator is one estimator's yaw rate, and how well it has followed the gyro.
type Estimator struct {
	Name        string   `json:"name"`
	YawDPS      *float64 `json:"yaw_dps"`
	RMSErrorDPS *float64 `json:"rms_error_dps"`
	// SNR is by the name of each of live.Bands.
	SNR map[string]*float64 `json:"snr"`
}

// NewStatus describes a snapshot of some age.
func NewStatus(about *live.About, s *live.Snapshot, age time.Duration, recording recorder.Status) *Status {
	yaw := s.Quality.Tracks[0].Recent
	status := &Status{
		Frame: NewFrame(about, &s.Latest),
		Name:  about.Name, Version: build.Version(), Mode: about.Mode, RateHz: about.Layout.RateHz,
		Stale: s.Frames == 0 || age >= live.StaleAfter, AgeS: age.Seconds(),
		Frames: s.Frames, Lost: s.TotalLost(), Faults: []ChipFault{}, BadPixels: []string{},
		PixelSNR:  median(s.Quality.PixelSNR[:]),
		AtRest:    yaw.Frames > 0 && !yaw.Moving(),
		Recording: recording,
	}
	for i, chip := range about.Layout.Chips {
		if fault := s.Faults[i]; fault != daq.Healthy {
			status.Faults = append(status.Faults, ChipFault{chip, fault.String(), fault.Remedy()})
		}
	}
	for pixel := range photodiode.Pixels {
		if s.Image.Bad.Has(pixel) {
			status.BadPixels = append(status.BadPixels, daq.ChannelName(pixel))
		}
	}
	for i, track := range yawTracks(s.Quality) {
		e := Estimator{Name: track.Estimator, RMSErrorDPS: defined(track.Recent.RMSErrorDPS()), SNR: map[string]*float64{}}
		if i < len(s.Estimates) {
			e.YawDPS = definedIf(s.Estimates[i].Valid[gyro.Yaw], s.Estimates[i].Rates[gyro.Yaw])
		}
		for j, band := range live.Bands {
			e.SNR[band.Name] = defined(track.BandSNR[j])
		}
		status.Estimators = append(status.Estimators, e)
	}
	return status
}

// yawTracks returns a track for each of pipeline.Estimators.
func yawTracks(q *live.Quality) []*live.Track {
	tracks := make([]*live.Track, 0, len(pipeline.Estimators))
	for i := range q.Tracks {
		if q.Tracks[i].Axis == gyro.Yaw {
			tracks = append(tracks, &q.Tracks[i])
		}
	}
	return tracks
}

func median(values []float64) *float64 {
	known := slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	if len(known) == 0 {
		return nil
	}
	return defined(known[len(known)/2])
}
