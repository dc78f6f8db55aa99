package segment

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ommatid/ommatid/daq"
)

// testFrame is a function of seq and nothing else: the version 1 file holds these.
func testFrame(seq uint64) daq.Frame {
	f := daq.Frame{Seq: seq, Trigger: time.Duration(seq)*10*time.Millisecond + time.Duration(seq*7919%50_000), Lateness: time.Duration(seq * 131 % 9000)}
	for i := range f.Counts {
		f.Counts[i] = int32((seq*64+uint64(i))*2654435761>>7%60_000) - 30_000
	}
	if seq >= 130 && seq < 140 {
		f.Bad, f.Faults[1] = 0xff<<56, daq.Unplugged
	}
	if seq == 163 {
		f.Loss = daq.MissedTick
	}
	return f
}

// testFrames begin at frame 100, and have a gap of three.
func testFrames(count int) (frames []daq.Frame) {
	for seq := uint64(100); len(frames) < count; seq++ {
		if seq < 160 || seq >= 163 {
			frames = append(frames, testFrame(seq))
		}
	}
	return frames
}

func testHeader() Header {
	h := Header{Simulated: true, Start: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), Config: "rate_hz = 100\n"}
	h.Layout = daq.Layout{RateHz: 100, Chips: []string{"left", "right"}}
	for i := range h.Layout.Channels {
		h.Layout.Channels[i] = daq.Channel{Scale: 1.0 / 4096, Offset: 0.5, MinCount: -32768, MaxCount: 32767, DelayUs: float64(i)}
	}
	h.Calibration.Photodiodes.DarkV, h.Calibration.Gyro.LagMs = slices.Repeat([]float64{0.25}, 61), new(3.5)
	return h
}

var testEvents = []Event{
	{Kind: Marker, Seq: 105, Trigger: testFrame(105).Trigger, Text: "by the \"old\" oak"},
	{Kind: Fault, Seq: 130, Trigger: testFrame(130).Trigger, Chip: "right", Text: "unplugged"},
	{Kind: Fault, Seq: 140, Trigger: testFrame(140).Trigger, Chip: "right", Text: "healthy"},
	{Kind: Gap, Seq: 163, Trigger: testFrame(163).Trigger, Frames: 3, Text: "missed_tick"},
}

// placed is a message, and where it lies in its file.
type placed struct {
	start, end int
	frames     []daq.Frame
	hasHeader  bool
}

func encode(t testing.TB, header Header, frames []daq.Frame) ([]byte, []placed) {
	var file bytes.Buffer
	w, err := NewWriter(&file, header)
	if err != nil {
		t.Fatal(err)
	}
	var messages []placed
	place := func(end int, frames []daq.Frame, err error) {
		if err != nil {
			t.Fatal(err)
		}
		start := 0
		if len(messages) > 0 {
			start = messages[len(messages)-1].end
		}
		messages = append(messages, placed{start, end, slices.Clone(frames), bytes.Contains(file.Bytes()[start:end], []byte(headerKey))})
	}
	place(file.Len(), nil, nil)

	batch := NewBatch(&header.Layout)
	batch.Events = append(batch.Events, testEvents[0])
	for i := range frames {
		if batch.Add(&frames[i]); i+1 == len(frames) || !batch.Fits(&frames[i+1]) {
			err := errors.Join(w.Write(batch), w.Flush())
			place(file.Len(), batch.Frames, err)
			batch.Clear()
		}
	}
	err = w.Close()
	place(file.Len()-len(endOfStream), nil, err)
	return file.Bytes(), messages
}

func save(t testing.TB, path string, file []byte) string {
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAll(path string) (r *Reader, frames []daq.Frame, err error) {
	if r, err = Open(path); err != nil {
		return nil, nil, err
	}
	defer r.Close()
	buffer := make([]daq.Frame, 17)
	for err == nil {
		var n int
		n, err = r.ReadFrames(buffer)
		frames = append(frames, buffer[:n]...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r, frames, err
}

// checkWhole reads a recording of the first 100 test frames.
func checkWhole(t *testing.T, path string) {
	r, frames, err := readAll(path)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(frames, testFrames(100)) || len(r.Damage()) > 0 || r.LostAtEnds() > 0 {
		t.Errorf("got %d frames, or wrong ones; damage: %q", len(frames), r.Damage())
	}
	want := testHeader()
	want.Version, want.Software = r.Header().Version, r.Header().Software
	if diff := cmp.Diff(&want, r.Header()) + cmp.Diff(testEvents, r.Events()); diff != "" {
		t.Error(diff)
	}
}

func TestSegmentsReadBack(t *testing.T) {
	file, messages := encode(t, testHeader(), testFrames(100))
	checkWhole(t, save(t, filepath.Join(t.TempDir(), "walk.arrows"), file))
	if got := len(messages[1].frames); got != 25 {
		t.Errorf("a batch at 100 Hz has %d frames, not 250 ms of them", got)
	}
}

// The file must never be made again: every release has to open it as it is.
func TestVersion1StillOpens(t *testing.T) {
	checkWhole(t, filepath.Join("testdata", "version1.arrows"))
}

func TestCountsOfAnyKindReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, rows := range []int{0, 1, 2, 250, 513, maxBatchFrames} {
		for _, bits := range []int{0, 1, 12, 24, 32} {
			written := codec{frames: make([]daq.Frame, rows)}
			for row := range rows {
				for i := range daq.Channels {
					written.frames[row].Counts[i] = int32(uint64(random.Uint32()) >> (32 - bits))
				}
			}
			written.encode()
			read := codec{body: written.body, extents: written.extents}
			if err := read.decode(rows); err != nil || !slices.Equal(read.frames, written.frames) {
				t.Errorf("%d rows of %d bits: %v", rows, bits, err)
			}
		}
	}
}

// spoil damages a copy of a file in one to three places.
func spoil(random *rand.Rand, whole []byte, messages []placed) []byte {
	file := slices.Clone(whole)
	for range 1 + random.IntN(3) {
		at := random.IntN(len(whole))
		if m := messages[random.IntN(len(messages))]; random.IntN(2) == 0 { // aim at the lengths and offsets
			at = m.start + random.IntN(400)
		}
		if at >= len(file) {
			continue
		}
		switch block := file[at:min(len(file), at+1<<random.IntN(16))]; random.IntN(5) {
		case 0:
			file = file[:at]
		case 1:
			clear(block)
		case 2: // erased flash
			copy(block, bytes.Repeat([]byte{0xff}, len(block)))
		default:
			file[at] ^= 1 << random.IntN(8)
		}
	}
	return file
}

func TestDamageCostsOnlyTheBatchesThatItTouches(t *testing.T) {
	all := testFrames(500)
	whole, messages := encode(t, testHeader(), all)
	path := filepath.Join(t.TempDir(), "walk.arrows")
	for seed := range uint64(1000) {
		file := spoil(rand.New(rand.NewPCG(seed, 0)), whole, messages)
		var want []daq.Frame
		var hasHeader, hasEnd bool
		for _, m := range messages {
			if hasEnd = m.end <= len(file) && bytes.Equal(file[m.start:m.end], whole[m.start:m.end]); hasEnd {
				want, hasHeader = append(want, m.frames...), hasHeader || m.hasHeader
			}
		}

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r, got, err := readAll(save(t, path, file))
		runtime.ReadMemStats(&after)
		switch allocated := after.TotalAlloc - before.TotalAlloc; {
		case allocated > 8*maxMessageBytes:
			t.Fatalf("seed %d: allocated %d bytes", seed, allocated)
		case (err == nil) != hasHeader:
			t.Fatalf("seed %d: a copy of the header is left: %v; error: %v", seed, hasHeader, err)
		case err != nil:
		case !slices.Equal(got, want):
			t.Fatalf("seed %d: got %d frames, and %d are intact", seed, len(got), len(want))
		case (len(r.Damage()) == 0) != bytes.Equal(file, whole):
			t.Fatalf("seed %d: damage reported: %q", seed, r.Damage())
		case hasEnd && len(got) > 0 && r.LostAtEnds() != got[0].Seq-all[0].Seq+all[len(all)-1].Seq-got[len(got)-1].Seq:
			t.Fatalf("seed %d: %d frames are said to be lost at the ends", seed, r.LostAtEnds())
		}
	}
}

func TestMisplacedBytesGiveNoWrongFrames(t *testing.T) {
	all := testFrames(100)
	whole, messages := encode(t, testHeader(), all)
	other := testHeader()
	other.Start = other.Start.Add(time.Nanosecond)
	foreign, foreignMessages := encode(t, other, testFrames(200))
	second, stale := messages[2], foreignMessages[6]

	for name, c := range map[string]struct {
		middle []byte
		want   []daq.Frame
	}{
		"bytes dropped":     {whole[second.start : second.end-13], slices.Concat(all[:25], all[50:])},
		"bytes inserted":    {slices.Concat([]byte("abc"), whole[second.start:second.end]), all},
		"a batch twice":     {bytes.Repeat(whole[second.start:second.end], 2), all},
		"another recording": {slices.Concat(foreign[stale.start:stale.end], whole[second.start:second.end]), all},
	} {
		file := slices.Concat(whole[:second.start], c.middle, whole[second.end:])
		r, got, err := readAll(save(t, filepath.Join(t.TempDir(), "walk.arrows"), file))
		if err != nil || !slices.Equal(got, c.want) || len(r.Damage()) != 1 {
			t.Errorf("%s: %d frames, %v, damage %q", name, len(got), err, r.Damage())
		}
	}
}

func TestFoldersOfSegments(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "walk")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	all := testFrames(200)
	for number, frames := range map[int][]daq.Frame{1: all[:50], 2: all[50:100], 4: all[150:]} {
		file, _ := encode(t, testHeader(), frames)
		save(t, filepath.Join(dir, Name(number)), file)
	}
	save(t, filepath.Join(dir, Name(5)), nil)
	save(t, filepath.Join(dir, "._"+Name(1)), []byte("macOS"))

	for _, path := range []string{dir, parent} {
		r, got, err := readAll(path)
		if err != nil {
			t.Fatal(err)
		}
		damage := r.Damage()
		if !slices.Equal(got, slices.Concat(all[:100], all[150:])) || len(damage) != 2 || !strings.Contains(damage[0], Name(3)+", is missing") {
			t.Errorf("%d frames; damage %q", len(got), damage)
		}
	}

	other := testHeader()
	other.Layout.Channels[0].Scale = 1
	file, _ := encode(t, other, all)
	save(t, filepath.Join(dir, Name(6)), file)
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "different recordings") {
		t.Errorf("a stranger among the segments gave %v", err)
	}
}

func TestAFolderOfWalksIsNotSpliced(t *testing.T) {
	dir := t.TempDir()
	for name, frames := range map[string]int{"oak.arrows": 50, "pine.arrows": 100} {
		file, _ := encode(t, testHeader(), testFrames(frames))
		save(t, filepath.Join(dir, name), file)
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "name each file") {
		t.Errorf("got %v", err)
	}
}

func TestLaterVersionsAreRefused(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "walk.arrows"), new(builder).schemaMessage([]byte(`{"version":2,"layout":"new"}`)))
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "format version 2 is unknown") {
		t.Errorf("got %v", err)
	}
}

// FuzzReader seals its input again, or the checksum would keep the fuzzer from all that lies behind it.
func FuzzReader(f *testing.F) {
	whole, messages := encode(f, testHeader(), testFrames(52))
	f.Add(whole[messages[3].start:messages[3].end])
	f.Fuzz(func(t *testing.T, data []byte) {
		data = slices.Clone(data)
		if len(data) >= prefixBytes && headBytes(data) > 0 && headBytes(data) <= len(data) {
			head, body := data[:headBytes(data)], data[headBytes(data):]
			if m, ok := parseMessage(head); ok {
				copy(m.checksum, blankChecksum)
				copy(m.checksum, checksum(head, body[:min(len(body), int(m.bodyBytes))]))
			}
		}
		_, got, err := readAll(save(t, filepath.Join(t.TempDir(), "fuzz.arrows"), slices.Concat(whole[:messages[1].end], data)))
		if err != nil || len(got) < 25 || !slices.Equal(got[:25], messages[1].frames) {
			t.Fatalf("the intact batch did not come back: %v", err)
		}
		for i := 1; i < len(got); i++ {
			if got[i].Seq <= got[i-1].Seq {
				t.Fatalf("frame %d follows frame %d", got[i].Seq, got[i-1].Seq)
			}
		}
	})
}
