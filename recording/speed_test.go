package recording_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/recording"
)

const benchmarkLength = time.Minute

// simulated returns a walk with the statistics of a real one, on which compression depends.
func simulated(b *testing.B) *memory {
	world, err := sim.New(sim.Options{Seed: 1})
	if err != nil {
		b.Fatal(err)
	}
	stream := sim.NewStream(world, 1000, benchmarkLength)
	walk := &memory{header: *stream.Header()}
	for f := stream.Next(); f != nil; f = stream.Next() {
		walk.frames = append(walk.frames, *f)
	}
	return walk
}

// eachFormat reports, beside the time, the speed as a multiple of real time. Run it with -cpu 1 for one core.
func eachFormat(b *testing.B, run func(b *testing.B, path string, walk memory)) {
	walk := simulated(b)
	for _, format := range []string{"arrows", "csv", "parquet"} {
		b.Run(format, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "walk."+format)
			run(b, path, *walk)
			each := b.Elapsed() / time.Duration(b.N)
			b.ReportMetric(float64(each)/float64(len(walk.frames)), "ns/frame")
			b.ReportMetric(float64(benchmarkLength)/float64(each), "x-real-time")
			if info, err := os.Stat(path); err == nil {
				b.ReportMetric(float64(info.Size())/float64(len(walk.frames)), "B/frame")
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	eachFormat(b, func(b *testing.B, path string, walk memory) {
		for b.Loop() {
			write(b, path, walk)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	eachFormat(b, func(b *testing.B, path string, walk memory) {
		write(b, path, walk)
		samples := make([]daq.Sample, 250)
		for b.Loop() {
			reader, err := recording.Open(path, recording.Options{})
			for err == nil {
				_, err = reader.Read(samples)
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
			reader.Close()
		}
	})
}
