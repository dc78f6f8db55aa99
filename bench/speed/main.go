//go:build linux

// Speed measures ommatid beside its baselines, and prints the tables of
// docs/performance.md. Run it from the top of the source tree, as root so that
// the sampler and cyclictest get real-time priority.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

// allParts has the offline ones first, because Linux counts this program's peak memory in its children's.
var allParts = []string{"short", "long", "marathon", "local", "timing", "daemon", "headroom"}

// bench holds the flags, and what every benchmark needs.
type bench struct {
	Parts   []string      `arg:"" optional:"" enum:"${parts}" help:"Any of ${parts} (default: all)."`
	Rounds  int           `default:"3" help:"Runs of each kind; the median is shown."`
	Run     time.Duration `default:"10s" help:"Length of each run of the daemon."`
	Python  string        `default:"python3" env:"OMMATID_PYTHON" help:"A Python with NumPy, SciPy and PyArrow."`
	Program string        `help:"The ommatid to measure (default: build it)."`

	dir string
}

func main() {
	var b bench
	cli := kong.Parse(&b, kong.Vars{"parts": strings.Join(allParts, ",")})
	if len(b.Parts) == 0 {
		b.Parts = allParts
	}
	cli.FatalIfErrorf(b.measure())
}

func (b *bench) measure() (err error) {
	if b.dir, err = os.MkdirTemp("", "ommatid-speed"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.Program == "" {
		b.Program = b.path("ommatid")
		if _, err := timed(exec.Command("go", "build", "-o", b.Program, "./cmd/ommatid")); err != nil {
			return err
		}
	}
	parts := map[string]func() error{
		"timing": b.timing, "daemon": b.daemon, "headroom": b.headroom, "local": b.local,
		"short":    func() error { return b.offline(10*time.Second, ".arrows", ".csv", ".parquet") },
		"long":     func() error { return b.offline(30*time.Minute, ".arrows", ".csv", ".parquet") },
		"marathon": b.marathon,
	}
	for _, part := range b.Parts {
		fmt.Printf("\n## %s\n\n", part)
		if err := parts[part](); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// figures are the numbers from one run of something.
type figures []float64

// alternate runs each contender in turn, round after round, so that a noisy
// spell hits them alike. It returns the median of each one's figures.
func alternate(rounds int, contenders ...func() (figures, error)) ([]figures, error) {
	runs := make([][]figures, len(contenders))
	for range rounds {
		for i, contender := range contenders {
			run, err := contender()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], run)
		}
	}
	medians := make([]figures, len(contenders))
	for i := range runs {
		for figure := range runs[i][0] {
			var values []float64
			for _, run := range runs[i] {
				values = append(values, run[figure])
			}
			medians[i] = append(medians[i], quantile(values, 0.5))
		}
	}
	return medians, nil
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

func heading(columns ...string) {
	fmt.Printf("| %s |\n%s|\n", strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
}
