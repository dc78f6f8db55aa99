package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/readahead"
)

// FrameReader reads a recording or a table as raw frames. It is a FrameSource.
type FrameReader struct {
	*Reader
	samples []daq.Sample
}

// OpenFrames is Open for raw frames. It reads a table through once, to find
// for each channel the scale and offset at which its values become counts.
func OpenFrames(ctx context.Context, path string, options Options) (*FrameReader, error) {
	r, err := Open(path, options)
	if err != nil {
		return nil, err
	}
	if r.segments != nil {
		return &FrameReader{Reader: r}, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		r.Close()
		return nil, fmt.Errorf("%s is a pipe, and a table must be read twice to become counts; save it to a file first", path)
	}
	ranges, err := measureRanges(ctx, r, options.FirstPass)
	if r.Close(); err != nil {
		return nil, err
	}
	if r, err = Open(path, options); err != nil {
		return nil, err
	}
	for i := range ranges {
		channel := &r.header.Layout.Channels[i]
		channel.Scale, channel.Offset = ranges[i].quantum()
	}
	return &FrameReader{Reader: r, samples: make([]daq.Sample, readahead.Length)}, nil
}

// ReadFrames fills dst with the next frames, and returns io.EOF after the last.
func (r *FrameReader) ReadFrames(dst []daq.Frame) (int, error) {
	if r.segments != nil {
		return r.segments.ReadFrames(dst)
	}
	n, err := r.Read(r.samples[:min(len(dst), len(r.samples))])
	for i := range n {
		s, f := &r.samples[i], &dst[i]
		*f = daq.Frame{Seq: s.Seq, Trigger: s.Trigger, Bad: s.Bad}
		for channel, v := range &s.Values {
			if c := &r.header.Layout.Channels[channel]; !s.Bad.Has(channel) {
				f.Counts[channel] = int32(math.RoundToEven((v - c.Offset) / c.Scale))
			}
		}
	}
	return n, err
}

// valueRange is the extent of a channel's good values.
type valueRange struct {
	low, high  float64
	fractional bool
}

func measureRanges(ctx context.Context, r *Reader, tell func(float64)) (ranges [daq.Channels]valueRange, _ error) {
	for i := range ranges {
		ranges[i] = valueRange{low: math.Inf(1), high: math.Inf(-1)}
	}
	samples := make([]daq.Sample, readahead.Length)
	for ctx.Err() == nil {
		if tell != nil {
			tell(r.Progress())
		}
		n, err := r.Read(samples)
		if errors.Is(err, io.EOF) {
			return ranges, nil
		} else if err != nil {
			return ranges, err
		}
		for i := range n {
			for channel, v := range &samples[i].Values {
				if !samples[i].Bad.Has(channel) {
					ranges[channel].add(v)
				}
			}
		}
	}
	return ranges, context.Cause(ctx)
}

func (r *valueRange) add(v float64) {
	if v < r.low {
		r.low = v
	}
	if v > r.high {
		r.high = v
	}
	r.fractional = r.fractional || v != math.Trunc(v)
}

// quantum returns a scale and offset that hold whole numbers exactly, and others
// at a step finer than 24 bits of their range. The step is a power of ten, so
// that values with few decimals come back as they were written.
func (r valueRange) quantum() (scale, offset float64) {
	halfSpan := r.high/2 - r.low/2
	switch {
	case !r.fractional && r.low >= math.MinInt32 && r.high <= math.MaxInt32:
		return 1, 0
	case !r.fractional && halfSpan < math.MaxInt32:
		return 1, math.Floor(r.low + halfSpan)
	case halfSpan == 0:
		return math.Pow10(-15), r.low
	}
	scale = math.Pow10(max(-300, int(math.Ceil(math.Log10(halfSpan/(1<<23)*0.999)))-1))
	return scale, math.Floor(r.low/scale) * scale
}
