// Package metrics exports the daemon's state to Prometheus. Every metric is
// built at scrape time from a snapshot, so a scrape costs the frames nothing.
package metrics

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/ommatid/ommatid/internal/live"
)

// family is a metric with all its label values.
type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func gauge(name, help string, labels ...string) family {
	return family{prometheus.NewDesc("ommatid_"+name, help, labels, nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) family {
	return family{gauge(name, help, labels...).desc, prometheus.CounterValue}
}

// sink takes the metrics of one scrape.
type sink chan<- prometheus.Metric

// value leaves out a measure that is not defined: no SNR is not a bad SNR.
func (s sink) value(f family, value float64, labels ...string) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		s <- prometheus.MustNewConstMetric(f.desc, f.kind, value, labels...)
	}
}

func (s sink) flag(f family, on bool, labels ...string) {
	if on {
		s.value(f, 1, labels...)
	} else {
		s.value(f, 0, labels...)
	}
}

func (s sink) histogram(f family, h *live.Histogram, labels ...string) {
	buckets := make(map[float64]uint64, len(h.Bounds))
	var count uint64
	for i, bound := range h.Bounds {
		count += h.Counts[i]
		buckets[bound] = count
	}
	s <- prometheus.MustNewConstHistogram(f.desc, count+h.Counts[len(h.Bounds)], h.Sum, buckets, labels...)
}

// collector is a function as a prometheus.Collector. It describes nothing in
// advance, since which series exist depends on the data.
type collector func(sink)

func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) { c(metrics) }
