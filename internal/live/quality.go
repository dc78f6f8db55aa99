package live

import (
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// QualityPeriod is how often the Quality is worked out anew.
	QualityPeriod = time.Second
	// RecentPeriods of them make up a track's Recent sums.
	RecentPeriods = 10
	// spectrumMemoryS is the time constant with which the SNR forgets.
	spectrumMemoryS = 30
)

// Band is a range of frequencies over which SNR is reported.
type Band struct {
	Name          string
	LowHz, HighHz float64
}

// Bands are the bands of Track.BandSNR. A hand's motion lies mostly in the first two.
var Bands = [...]Band{{"0-2Hz", 0, 2}, {"2-5Hz", 2, 5}, {"5-20Hz", 5, 20}, {"20-50Hz", 20, 50}}

// Quality says how good the estimates and the photodiodes are. It never
// changes. A measure that is not defined, as at rest, is NaN.
type Quality struct {
	// Tracks follow pipeline.Estimators, axis by axis, so the first is the default estimator's yaw.
	Tracks   []Track
	PixelSNR [photodiode.Pixels]float64
	// SpeedDPS is the distribution of the gyro's absolute rates, by axis.
	SpeedDPS [gyro.Axes]Histogram
	// Local holds the statistics of the local estimator's map, over this whole run.
	Local estimate.LocalStats
}

// Track compares one axis of one estimator with the gyro, over the frames in which both were valid.
type Track struct {
	Estimator     string
	Axis          gyro.Axis
	Total, Recent score.Sums
	BandSNR       [len(Bands)]float64
	// SNR[i] is at i*StepHz, up to the top of the last band. SNR[0] is unused.
	SNR    []float64
	StepHz float64
	LagS   float64
}
