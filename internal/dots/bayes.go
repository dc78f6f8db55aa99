package dots

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// chain sums over every movie of the prior, exactly, as a hidden Markov model.
// Its state is the direction and the pattern, whose bit i is set if receptor i sees a dark dot.
type chain struct {
	prior
	right, left []float64 // weights, by pattern
	spare       [2][]float64
	factors     []float64
}

func newChain(p prior) *chain {
	patterns := func() []float64 { return make([]float64, 1<<p.dots) }
	return &chain{p, patterns(), patterns(), [2][]float64{patterns(), patterns()}, patterns()}
}

// weigher gives the factor that a receptor puts on a movie, in a frame, if it sees a light dot and if a dark one.
type weigher func(receptor, frame int) (light, dark float64)

// sum returns the prior's expectation of the product of all the factors, and of
// that product times the final velocity.
func (c *chain) sum(weigh weigher) (total, velocity float64) {
	c.multiplyOut(c.right, func(int, int) (float64, float64) { return 1 - c.pDark, c.pDark }, 0)
	floats.Scale(0.5, c.right)
	copy(c.left, c.right)
	for frame := range c.frames {
		if frame > 0 {
			c.move()
			c.redraw()
		}
		c.multiplyOut(c.factors, weigh, frame)
		floats.Mul(c.right, c.factors)
		floats.Mul(c.left, c.factors)
	}
	right, left := floats.Sum(c.right), floats.Sum(c.left)
	return right + left, right - left
}

// multiplyOut sets each pattern's entry to the product of its receptors' factors.
func (c *chain) multiplyOut(dst []float64, weigh weigher, frame int) {
	dst[0] = 1
	for receptor := range c.dots {
		light, dark := weigh(receptor, frame)
		done := dst[:1<<receptor]
		floats.ScaleTo(dst[len(done):2*len(done)], dark, done)
		floats.Scale(light, done)
	}
}

// move may reverse the direction, and then turns the pattern one place.
func (c *chain) move() {
	right, left := c.spare[0], c.spare[1]
	last, top := len(right)-1, c.dots-1
	for pattern := range right {
		reversing := c.pReverse * (c.left[pattern] - c.right[pattern])
		right[pattern<<1&last|pattern>>top] = c.right[pattern] + reversing
		left[pattern>>1|pattern&1<<top] = c.left[pattern] - reversing
	}
	c.spare, c.right, c.left = [2][]float64{c.right, c.left}, right, left
}

// redraw gives each dot its chance of a new colour.
func (c *chain) redraw() {
	darken, lighten := c.pRedraw*c.pDark, c.pRedraw*(1-c.pDark)
	right, left := c.right, c.left[:len(c.right)]
	for bit := 1; bit < len(right); bit <<= 1 {
		for light := 0; light < len(right); light = (light + bit + 1) &^ bit {
			dark := light + bit
			r, l := darken*right[light]-lighten*right[dark], darken*left[light]-lighten*left[dark]
			right[light], right[dark] = right[light]-r, right[dark]+r
			left[light], left[dark] = left[light]-l, left[dark]+l
		}
	}
}

// likelihood is that of a voltage, for a light dot and a dark one, scaled to sum to 1.
func (p prior) likelihood(voltage float64) (light, dark float64) {
	l, d := p.contrasts()
	light = 1 / (1 + math.Exp(p.snr*(d-l)*(voltage-(d+l)/2)))
	return light, 1 - light
}

// estimate is the full Bayesian estimator: the posterior mean of the final velocity.
func (c *chain) estimate(m movie) float64 {
	total, velocity := c.sum(func(receptor, frame int) (float64, float64) { return c.likelihood(m[receptor][frame]) })
	return velocity / total
}
