package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// The lock is judged after settlingViews, on means that give the newest view lockRate.
	settlingViews = 5
	lockRate      = 0.28
	// It is lost when the mean error passes lostChange of the mean change between
	// views, plus lostNoise of the noise: the window then does little better than none.
	lostChange = 0.73
	lostNoise  = 0.85
	// lostFloor of the contrast counts as noise, since even a still view is not predicted exactly.
	lostFloor = 2e-4
	// It is also lost when the misfit passes lostMisfit, and lostRise times its usual value.
	lostMisfit = 3
	lostRise   = 10
	// The usual misfit depends on the optics. It starts at nominalMisfit, and is learnt over usualS.
	nominalMisfit = 0.3
	usualS        = 0.5
	// After a loss the search starts from keptShare of the rates, with an s.d. of
	// searchDps plus searchShare of the speed.
	keptShare   = 0.5
	searchDps   = 170
	searchShare = 0.7
)

// lock notices when the filter has settled on a wrong motion, which the
// lattice's regularity invites and which the filter cannot leave by itself.
type lock struct {
	views         int
	step          float64 // mean change of log light since the last view
	change, error float64 // recent means of step, and of the prediction's error
	noiseSD       float64
	misfit, usual float64 // variance of the errors, over what the kernel expects
}

func newLock() lock { return lock{usual: nominalMisfit} }

func (l *lock) reset() { l.views, l.change, l.error = 0, 0, 0 }

func (l *lock) settled() bool { return l.views > settlingViews }

// observe takes the last view, from which the lighting's level was removed, and the next.
func (l *lock) observe(last, next *image, level float64) {
	var sum float64
	for i := range next {
		sum += math.Abs(next[i] - level - last[i])
	}
	l.step = sum / photodiode.Pixels
}

// judge takes the outcome of the latest view's match.
func (l *lock) judge(meanError, misfit, noiseSD, elapsedS float64) {
	l.views++
	l.change += lockRate * (l.step - l.change)
	l.error += lockRate * (meanError - l.error)
	l.misfit, l.noiseSD = misfit, noiseSD
	l.usual *= math.Exp(math.Log(misfit/l.usual) * min(elapsedS/usualS, lockRate))
}

func (l *lock) lost() bool {
	return l.settled() && (l.error > lostChange*l.change+lostNoise*l.noiseSD || l.misfit > max(lostMisfit, lostRise*l.usual))
}

// lostBelief returns the rates, and their s.d., from which to search after a loss.
func lostBelief(rates gyro.Rates) (gyro.Rates, float64) {
	return gyro.Rates{keptShare * rates[gyro.Yaw], keptShare * rates[gyro.Pitch]}, searchDps + searchShare*math.Sqrt(turnSquared(rates))
}
