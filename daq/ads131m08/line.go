package ads131m08

import "time"

// memory is the number of edges that the line is fitted to: enough to average
// out the polling, and few enough to follow a crystal as it warms.
const memory = 2000

// line is a running least-squares fit of sampling time against sample number.
type line struct {
	at     time.Duration // of the current sample
	carry  float64       // the part of a nanosecond that at leaves out
	period float64       // in nanoseconds
	edges  float64       // seen so far, up to memory
	ticks  uint64        // since the last edge
}

func (l *line) advance(ticks uint64) {
	l.shift(float64(ticks) * l.period)
	l.ticks += ticks
}

func (l *line) shift(nanoseconds float64) {
	whole := time.Duration(nanoseconds + l.carry)
	l.at, l.carry = l.at+whole, nanoseconds+l.carry-float64(whole)
}

// observe takes how much later than the line the current sample was seen.
func (l *line) observe(late time.Duration) {
	l.edges = min(l.edges+1, memory)
	n := l.edges
	l.shift(float64(late) * 2 * (2*n - 1) / (n * (n + 1)))
	// A few edges say less about the period than the crystal's label does.
	const fewEdges = 16
	if n > fewEdges {
		l.period += float64(late) * 6 / (n * (n + 1)) / float64(l.ticks)
	}
	l.ticks = 0
}

// restart moves the line to a new phase, and keeps its slope.
func (l *line) restart(at time.Duration) { *l = line{at: at, period: l.period} }
