package live_test

import (
	"math"
	"testing"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/sim"
)

func TestScoresAllowForTheGyrosLagAndGapsAreCountedByCause(t *testing.T) {
	walk, err := sim.New(sim.Options{Seed: 5, Flaws: sim.Flaws{GyroLag: new(20500 * time.Microsecond)}})
	if err != nil {
		t.Fatal(err)
	}
	model, err := estimate.LoadModel("")
	if err != nil {
		t.Fatal(err)
	}
	stream := sim.NewStream(walk, 1000, 9*time.Second)
	set := stream.Calibration()
	set.Gyro.LagMs = new(20.5)
	monitor := live.NewMonitor(stream.Layout(), set, model)

	for f := stream.Next(); f != nil; f = stream.Next() {
		if f.Seq == 100 || f.Seq >= 200 && f.Seq < 230 {
			continue
		}
		f.Loss = map[uint64]daq.Loss{101: daq.MissedTick, 230: daq.Overrun}[f.Seq]
		monitor.Estimate(f)
		monitor.Account(f, time.Millisecond)
	}
	s := monitor.Snapshot()
	if s.Frames != 9000-31 || s.Lost[daq.MissedTick] != 1 || s.Lost[daq.Overrun] != 30 || s.TotalLost() != 31 {
		t.Errorf("%d frames, and lost by cause %v", s.Frames, s.Lost)
	}
	// Left in, this lag alone would hold the skill near 6.
	if yaw := s.Quality.Tracks[0]; !(yaw.Recent.Skill() > 50 && math.Abs(yaw.LagS) < 0.002) {
		t.Errorf("skill %.1f, lag %.4f s", yaw.Recent.Skill(), yaw.LagS)
	}
}
