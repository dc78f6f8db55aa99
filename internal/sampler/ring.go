package sampler

import (
	"fmt"
	"math"
	"os"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/ommatid/ommatid/daq"
)

// ringSeconds is how long a reader may stall and still lose nothing.
const ringSeconds = 64

// The ring's readers.
const (
	EstimatorReader = iota
	RecorderReader
	readers
)

// SharedRing is a ring in memory that a sampler process can inherit. It lasts as
// long as the program, since unmapping it would crash whatever still looked at it.
type SharedRing struct {
	*daq.Ring
	file   *os.File
	memory mmap.MMap
	bells  [readers]daq.Bell
}

// NewSharedRing returns an empty ring for frames at rateHz.
func NewSharedRing(rateHz float64) (*SharedRing, error) {
	file, err := memoryFile()
	if err != nil {
		return nil, err
	}
	r := &SharedRing{file: file}
	err = file.Truncate(8 * int64(daq.RingWords(int(math.Ceil(ringSeconds*rateHz)))))
	for i := 0; i < readers && err == nil; i++ {
		r.bells[i], err = daq.NewBell()
	}
	if err == nil {
		err = r.mapMemory()
	}
	if err != nil {
		return nil, fmt.Errorf("making the ring: %w", err)
	}
	return r, nil
}

// files are what a sampler inherits, in the order that inheritRing expects.
func (r *SharedRing) files() []*os.File {
	return []*os.File{r.file, r.bells[EstimatorReader].Ring, r.bells[RecorderReader].Ring}
}

// inheritRing opens the ring for writing, in the sampler process.
func inheritRing() (*SharedRing, error) {
	const firstExtraFile = 3
	r := &SharedRing{file: os.NewFile(firstExtraFile, "ring")}
	for i := range r.bells {
		r.bells[i].Ring = os.NewFile(uintptr(firstExtraFile+1+i), "bell")
	}
	return r, r.mapMemory()
}

func (r *SharedRing) mapMemory() (err error) {
	if r.memory, err = mmap.Map(r.file, mmap.RDWR, 0); err != nil {
		return err
	}
	r.Ring = daq.NewRing(r.words(), r.bells[:]...)
	return nil
}

func (r *SharedRing) words() []atomic.Uint64 {
	return unsafe.Slice((*atomic.Uint64)(unsafe.Pointer(&r.memory[0])), len(r.memory)/8)
}

// touch makes every page present and writable, so that no frame waits for a page fault.
func (r *SharedRing) touch() {
	words := r.words()
	for i := 0; i < len(words); i += os.Getpagesize() / 8 {
		words[i].Add(0)
	}
}
