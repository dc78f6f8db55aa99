package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ommatid/ommatid/internal/build"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/sampler"
)

var (
	info     = gauge("info", "Always 1. The labels describe the daemon.", "version", "name", "mode", "simulated")
	realTime = gauge("sampler_realtime", "Whether the sampler has real-time priority and locked memory.")
	restarts = counter("sampler_restarts_total", "Times that the sampler process died.")
)

// About collects what never changes.
func About(about live.About) prometheus.Collector {
	return collector(func(s sink) {
		s.value(info, 1, build.Version(), about.Name, string(about.Mode), strconv.FormatBool(about.Simulated))
	})
}

// Sampler collects the state of the sampler process.
func Sampler(supervisor *sampler.Supervisor) prometheus.Collector {
	return collector(func(s sink) {
		s.flag(realTime, supervisor.RealTime())
		s.value(restarts, float64(supervisor.Restarts()))
	})
}
