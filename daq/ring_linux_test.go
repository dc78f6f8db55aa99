package daq

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

const ringFileVariable = "OMMATID_TEST_RING"

// mappedRing is so small that the writer is nearly always in the slot being read.
func mappedRing(t *testing.T, path string) *Ring {
	words := RingWords(2)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(int64(8 * words)); err != nil {
		t.Fatal(err)
	}
	memory, err := mmap.Map(file, mmap.RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = memory.Unmap() })
	return NewRing(unsafe.Slice((*atomic.Uint64)(unsafe.Pointer(&memory[0])), words))
}

// The race detector cannot see mapped memory, so this test runs itself as the
// writer, and kills it in mid-stride for another to take over.
func TestFramesCrossProcessesWhole(t *testing.T) {
	if path := os.Getenv(ringFileVariable); path != "" {
		ring, parent := mappedRing(t, path), os.Getppid()
		for ring.Written()%4096 != 0 || os.Getppid() == parent {
			ring.Write(new(numbered(ring.Written())))
		}
		return
	}
	path := filepath.Join(t.TempDir(), "ring")
	ring := mappedRing(t, path)
	reader := ring.Reader(0)
	for range 3 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), ringFileVariable+"="+path)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		var f Frame
		for end := ring.Written() + 100_000; f.Seq < end; {
			if reader.Read(&f) && !intact(f) {
				t.Fatalf("torn frame %+v", f)
			}
		}
		_ = writer.Process.Kill()
		_ = writer.Wait()
		if !ring.Last(&f) || !intact(f) || f.Seq != ring.Written()-1 {
			t.Fatalf("after a kill, the last of %d frames is %+v", ring.Written(), f)
		}
	}
}
