package live

import "slices"

const maxBounds = 19

// Histogram counts values in buckets. It is a plain value, so a snapshot can copy it.
type Histogram struct {
	// Bounds are the buckets' inclusive upper bounds. One more bucket takes the rest.
	Bounds []float64
	Counts [maxBounds + 1]uint64
	Sum    float64
}

func (h *Histogram) add(value float64) {
	bucket, _ := slices.BinarySearch(h.Bounds, value)
	h.Counts[bucket]++
	h.Sum += value
}
