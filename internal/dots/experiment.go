package dots

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"
)

// The estimators that a trial tries: three terms, two running sums of them, and the full one.
const (
	firstNeighbours = iota
	secondNeighbours
	threePoint
	bothTwoPoint
	allThree
	full
	estimators
)

// trialsPerFull is the number of trials for each that also tries the costly full estimator.
const trialsPerFull = 10

// outcome holds each estimator's answers, signed so that the true velocity is +1.
type outcome [estimators][]float64

// try tests a prior's estimators on probes, to the left and right in turn.
func try(ctx context.Context, p prior, trials int, random *rand.Rand) (o outcome, err error) {
	c, m := newChain(p), p.blank()
	k := c.kernels()
	for trial := range trials {
		if ctx.Err() != nil {
			return o, context.Cause(ctx)
		}
		direction := 1 - trial/trialsPerFull%2*2
		p.probe(m, direction, random)
		first, second, three := k.apply(m)
		answers := []float64{first, second, three, first + second, first + second + three}
		if trial%trialsPerFull == 0 {
			answers = append(answers, c.estimate(m))
		}
		for i, answer := range answers {
			if math.Abs(answer) < roundOff {
				answer = 0
			}
			o[i] = append(o[i], answer*float64(direction))
		}
	}
	return o, nil
}

// roundOff is the size below which an answer is the residue of a sum that cancels.
const roundOff = 1e-13

// tryEach runs try on every prior, each with its own stream of random numbers.
func tryEach(ctx context.Context, priors []prior, trials int, seed uint64) ([]outcome, error) {
	outcomes := make([]outcome, len(priors))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range priors {
		group.Go(func() (err error) {
			outcomes[i], err = try(ctx, p, trials, rand.New(rand.NewPCG(seed, uint64(i))))
			return err
		})
	}
	return outcomes, group.Wait()
}

// A measure scores signed answers, and gives its standard error.
type measure func(answers []float64) (value, standardError float64)

func meanOf(score func(answer float64) float64) measure {
	return func(answers []float64) (float64, float64) {
		scores := make([]float64, len(answers))
		for i, answer := range answers {
			scores[i] = score(answer)
		}
		mean, sd := stat.MeanStdDev(scores, nil)
		return mean, stat.StdErr(sd, float64(len(scores)))
	}
}

// fractionCorrect counts an answer of zero as a guess.
func fractionCorrect(answers []float64) (float64, float64) {
	return meanOf(func(answer float64) float64 {
		if answer == 0 {
			return 0.5
		}
		return 0.5 + math.Copysign(0.5, answer)
	})(answers)
}

func meanEstimateDPS(answers []float64) (float64, float64) {
	return meanOf(func(answer float64) float64 { return answer * speedDPS })(answers)
}

// squaredError is relative to the square of the speed.
func squaredError(answers []float64) (float64, float64) {
	return meanOf(func(answer float64) float64 { return (answer - 1) * (answer - 1) })(answers)
}

// correlation is that of estimate and velocity, both of which have a mean of zero.
func correlation(answers []float64) (float64, float64) {
	mean, standardError := meanOf(func(answer float64) float64 { return answer })(answers)
	square, _ := meanOf(func(answer float64) float64 { return answer * answer })(answers)
	if square == 0 {
		return 0, 0
	}
	return mean / math.Sqrt(square), standardError / math.Sqrt(square)
}
