package backfill

import (
	"bytes"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

// heldBytes is how much of a series' text stays in memory.
const heldBytes = 16 << 10

// exposition turns scrapes, each of every series at one time, into OpenMetrics,
// which wants each series whole and each family together. The text waits in a file.
type exposition struct {
	spool    *os.File
	spooled  int64
	families map[string]*family
	scratch  bytes.Buffer
}

type family struct {
	metadata []byte
	series   map[string]*series // by label values
}

type series struct {
	spooled []io.Reader
	held    bytes.Buffer
}

func newExposition(dir string) (*exposition, error) {
	spool, err := os.CreateTemp(dir, ".backfill")
	return &exposition{spool: spool, families: map[string]*family{}}, err
}

func (e *exposition) close() {
	e.spool.Close()
	os.Remove(e.spool.Name())
}

// add takes one scrape.
func (e *exposition) add(scrape []*dto.MetricFamily, at time.Time) error {
	for _, scraped := range scrape {
		all := scraped.Metric
		f := e.families[scraped.GetName()]
		if f == nil {
			scraped.Metric = nil
			metadata, err := e.encode(scraped)
			if err != nil {
				return err
			}
			f = &family{metadata: bytes.Clone(metadata), series: map[string]*series{}}
			e.families[scraped.GetName()] = f
		}
		for i, metric := range all {
			metric.TimestampMs, scraped.Metric = new(at.UnixMilli()), all[i:i+1]
			text, err := e.encode(scraped)
			if err == nil {
				err = e.append(f.seriesOf(metric), text[len(f.metadata):])
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// encode returns a family's metadata and samples, in bytes that the next call reuses.
func (e *exposition) encode(f *dto.MetricFamily) ([]byte, error) {
	e.scratch.Reset()
	_, err := expfmt.MetricFamilyToOpenMetrics(&e.scratch, f)
	return e.scratch.Bytes(), err
}

func (f *family) seriesOf(metric *dto.Metric) *series {
	var values []string
	for _, label := range metric.Label {
		values = append(values, label.GetValue())
	}
	key := strings.Join(values, "\xff") // never part of UTF-8
	if f.series[key] == nil {
		f.series[key] = new(series)
	}
	return f.series[key]
}

func (e *exposition) append(s *series, text []byte) error {
	if s.held.Len()+len(text) > heldBytes {
		n, err := s.held.WriteTo(e.spool)
		if err != nil {
			return err
		}
		s.spooled = append(s.spooled, io.NewSectionReader(e.spool, e.spooled, n))
		e.spooled += n
	}
	s.held.Write(text)
	return nil
}

func (e *exposition) writeTo(w io.Writer) error {
	var parts []io.Reader
	for _, name := range slices.Sorted(maps.Keys(e.families)) {
		f := e.families[name]
		parts = append(parts, bytes.NewReader(f.metadata))
		for _, key := range slices.Sorted(maps.Keys(f.series)) {
			parts = append(append(parts, f.series[key].spooled...), &f.series[key].held)
		}
	}
	if _, err := io.Copy(w, io.MultiReader(parts...)); err != nil {
		return err
	}
	_, err := expfmt.FinalizeOpenMetrics(w)
	return err
}
