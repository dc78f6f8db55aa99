package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/pipeline"
)

var (
	frameRate     = gauge("frame_rate_hertz", "Nominal frame rate.")
	frameAge      = gauge("frame_age_seconds", "Age of the newest frame that has been estimated.")
	frames        = counter("frames_total", "Frames that reached the estimators.")
	framesLost    = counter("frames_lost_total", "Frames that were due and did not reach the estimators.", "cause")
	lateness      = gauge("sample_lateness_seconds", "Time from a frame's deadline to its trigger.")
	latency       = gauge("estimate_latency_seconds", "Time from a frame's trigger to its published estimate.")
	badFrames     = counter("channel_bad_frames_total", "Frames in which a channel was faulty or clipped.", "channel")
	clippedFrames = counter("channel_clipped_frames_total", "Frames in which a channel was clipped.", "channel")
	chipHealthy   = gauge("chip_healthy", "Whether the chip was free of faults in the newest frame.", "chip")
	faultyFrames  = counter("chip_faulty_frames_total", "Frames in which a chip had a fault.", "chip", "fault")

	velocity      = gauge("velocity_degrees_per_second", "Rotation rate in the newest frame, by the gyro or an estimator.", "source", "axis")
	velocitySD    = gauge("velocity_sd_degrees_per_second", "Standard deviation that an estimator gives its newest rate.", "source", "axis")
	velocityValid = gauge("velocity_valid", "Whether the newest rate is a measurement, and not a guess.", "source", "axis")
	speed         = gauge("gyro_speed_degrees_per_second", "Absolute gyro rate, over every frame.", "axis")

	scoredFrames = counter("estimate_scored_frames_total", "Frames in which both the estimate and the gyro were valid.", "estimator", "axis")
	squaredError = counter("estimate_squared_error_total", "Sum over scored frames of the squared error, in (deg/s)^2.", "estimator", "axis")
	squaredTruth = counter("estimate_squared_gyro_total", "Sum over scored frames of the squared gyro rate, in (deg/s)^2.", "estimator", "axis")
	rmsError     = gauge("estimate_rms_error_degrees_per_second", "RMS error against the gyro over the last 10 s.", "estimator", "axis")
	gain         = gauge("estimate_gain_ratio", "Slope of the estimate against the gyro over the last 10 s. Absent at rest.", "estimator", "axis")
	skill        = gauge("estimate_skill_ratio", "Gyro variance over mean square error in the last 10 s. Absent at rest.", "estimator", "axis")
	lag          = gauge("estimate_lag_seconds", "How late the estimate is, over about 30 s. Absent at rest.", "estimator", "axis")
	estimateSNR  = gauge("estimate_snr_ratio", "C/(1-C) for coherence C with the gyro, over about 30 s. Absent at rest.", "estimator", "axis", "band")
	pixelSNR     = gauge("photodiode_snr_ratio", "A pixel's mean light over its noise s.d.", "pixel")
)

// Stream collects the metrics of a stream of frames. Snapshot is as live.Board's.
func Stream(layout *daq.Layout, snapshot func() (*live.Snapshot, time.Duration)) prometheus.Collector {
	return collector(func(s sink) {
		state, age := snapshot()
		s.value(frameRate, layout.RateHz)
		s.value(frameAge, age.Seconds())
		s.health(layout, &state.Health)
		s.totals(state.Quality)
		if age < live.StaleAfter {
			s.velocities(state)
			s.quality(state.Quality)
		}
	})
}

func (s sink) health(layout *daq.Layout, h *live.Health) {
	s.value(frames, float64(h.Frames))
	for cause := daq.MissedTick; int(cause) < len(h.Lost); cause++ {
		s.value(framesLost, float64(h.Lost[cause]), cause.String())
	}
	s.histogram(lateness, &h.LatenessS)
	s.histogram(latency, &h.LatencyS)
	for i, channel := range layout.Channels {
		if !channel.Absent {
			s.value(badFrames, float64(h.BadFrames[i]), daq.ChannelName(i))
			s.value(clippedFrames, float64(h.ClippedFrames[i]), daq.ChannelName(i))
		}
	}
	for i, chip := range layout.Chips {
		s.flag(chipHealthy, h.Faults[i] == daq.Healthy, chip)
		for fault := daq.Healthy + 1; int(fault) < daq.FaultKinds; fault++ {
			s.value(faultyFrames, float64(h.FaultyFrames[i][fault]), chip, fault.String())
		}
	}
}

func (s sink) velocities(state *live.Snapshot) {
	for axis := range gyro.Axis(gyro.Axes) {
		valid := state.Latest.Gyro.Valid[axis]
		s.flag(velocityValid, valid, "gyro", axis.String())
		if valid {
			s.value(velocity, state.Latest.Gyro.Rates[axis], "gyro", axis.String())
		}
	}
	for i, estimate := range state.Estimates {
		kind := pipeline.Estimators[i]
		for axis := range gyro.Axis(kind.Axes) {
			s.flag(velocityValid, estimate.Valid[axis], kind.Name, axis.String())
			s.value(velocity, estimate.Rates[axis], kind.Name, axis.String())
			if kind.HasSD {
				s.value(velocitySD, estimate.SD[axis], kind.Name, axis.String())
			}
		}
	}
}

func (s sink) totals(q *live.Quality) {
	for axis := range gyro.Axis(gyro.Axes) {
		s.histogram(speed, &q.SpeedDPS[axis], axis.String())
	}
	for _, t := range q.Tracks {
		s.value(scoredFrames, t.Total.Frames, t.Estimator, t.Axis.String())
		s.value(squaredError, t.Total.SquaredError, t.Estimator, t.Axis.String())
		s.value(squaredTruth, t.Total.SquaredTruth, t.Estimator, t.Axis.String())
	}
}

func (s sink) quality(q *live.Quality) {
	for _, t := range q.Tracks {
		s.value(rmsError, t.Recent.RMSErrorDPS(), t.Estimator, t.Axis.String())
		s.value(gain, t.Recent.Gain(), t.Estimator, t.Axis.String())
		s.value(skill, t.Recent.Skill(), t.Estimator, t.Axis.String())
		s.value(lag, t.LagS, t.Estimator, t.Axis.String())
		for i, band := range live.Bands {
			s.value(estimateSNR, t.BandSNR[i], t.Estimator, t.Axis.String(), band.Name)
		}
	}
	for pixel, snr := range q.PixelSNR {
		s.value(pixelSNR, snr, daq.ChannelName(pixel))
	}
}
