package offline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/pipeline"
)

// A walk this long turns to face every part of a panorama's horizon several times.
const (
	panoramaWalk   = 5 * time.Minute
	panoramaRateHz = 1000
)

// FitPanoramas adds a simulated walk through each Radiance panorama in a folder to a fitter.
func FitPanoramas(ctx context.Context, fitter *estimate.Fitter, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var walks uint64
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".hdr") {
			continue
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		walks++
		walk, err := sim.New(sim.Options{Scene: filepath.Join(dir, entry.Name()), Seed: walks})
		if err != nil {
			return err
		}
		if err := pipeline.Fit(fitter, sim.NewStream(walk, panoramaRateHz, panoramaWalk)); err != nil {
			return err
		}
	}
	if walks == 0 {
		return fmt.Errorf("%s holds no .hdr panorama", dir)
	}
	return nil
}
