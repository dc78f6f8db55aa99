package recording_test

import (
	"io"
	"testing"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
)

// memory is a FrameSource that holds its frames.
type memory struct {
	header recording.Header
	frames []daq.Frame
	events []recording.Event
}

func (m *memory) Header() *recording.Header { return &m.header }
func (m *memory) Events() []recording.Event { return m.events }

func (m *memory) ReadFrames(dst []daq.Frame) (int, error) {
	n := copy(dst, m.frames)
	if m.frames = m.frames[n:]; len(m.frames) == 0 {
		return n, io.EOF
	}
	return n, nil
}

func write(t testing.TB, path string, walk memory) {
	t.Helper()
	if err := recording.Write(path, &walk); err != nil {
		t.Fatal(err)
	}
}
