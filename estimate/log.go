package estimate

import "math"

const logTableBits = 8

// logTable holds, for each slice of the mantissa, its midpoint's reciprocal and logarithm.
var logTable = func() (table [1 << logTableBits]struct{ reciprocal, log float64 }) {
	for i := range table {
		mid := 1 + (float64(i)+0.5)/float64(len(table))
		table[i].reciprocal, table[i].log = 1/mid, math.Log(mid)
	}
	return table
}()

// fastLog is math.Log of the positive normal number with these bits, to within 3e-9.
// It inlines, and math.Log would cost more than all the other features together.
func fastLog(bits uint64) float64 {
	slice := &logTable[uint8(bits>>(52-logTableBits))]
	r := math.Float64frombits(bits&(1<<52-1)|1023<<52)*slice.reciprocal - 1
	return float64(int(bits>>52)-1023)*math.Ln2 + slice.log + r*(1-r/2)
}
