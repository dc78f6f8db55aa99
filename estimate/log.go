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

// fastLog is math.Log for positive normal numbers, to within 3e-9. It inlines,
// and math.Log would cost more than all the other features together.
func fastLog(x float64) float64 {
	bits := math.Float64bits(x)
	slice := &logTable[uint8(bits>>(52-logTableBits))]
	r := math.Float64frombits(bits&(1<<52-1)|1023<<52)*slice.reciprocal - 1
	return float64(int(bits>>52)-1023)*math.Ln2 + slice.log + r*(1-r/2)
}
