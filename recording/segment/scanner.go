package segment

import (
	"bytes"
	"fmt"
	"os"
)

// scanner finds the intact messages of a segment, wherever they lie.
type scanner struct {
	file *os.File
	size int64
	// at is the end of the last message found.
	at     int64
	closed bool // that message was the end of the stream
	window []byte
	// report is told of each stretch that is skipped.
	report func(flaw string)
}

func newScanner(path string, report func(string)) (*scanner, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &scanner{file: file, size: info.Size(), report: report}, nil
}

// found is an intact message, and its place in the file.
type found struct {
	message
	head, body []byte
	start      int64
}

// next finds the next message, and returns false at the end of the file.
func (s *scanner) next(f *found) bool {
	for s.closesAt(s.at) {
		s.at, s.closed = s.at+prefixBytes, true
	}
	if !s.readAt(f, s.at) && !s.search(f) {
		s.finish()
		return false
	}
	if f.start > s.at {
		s.report(fmt.Sprintf("skipped %d damaged bytes at byte %d", f.start-s.at, s.at))
	}
	s.at, s.closed = f.start+int64(len(f.head)+len(f.body)), false
	return true
}

func (s *scanner) finish() {
	switch rest := s.size - s.at; {
	case rest > 0 && (s.closed || s.closesAt(s.size-prefixBytes)):
		s.report(fmt.Sprintf("skipped %d damaged bytes at byte %d", rest, s.at))
	case rest > 0:
		s.report(fmt.Sprintf("cut off: skipped the last %d bytes, which are incomplete or damaged", rest))
	case !s.closed:
		s.report("cut off, or still being written: it was never closed")
	}
	s.at = s.size
}

func (s *scanner) closesAt(at int64) bool {
	var prefix [prefixBytes]byte
	return s.read(prefix[:], at) && string(prefix[:]) == endOfStream
}

// read treats a sector that cannot be read as one more kind of damage.
func (s *scanner) read(dst []byte, at int64) bool {
	if at+int64(len(dst)) > s.size {
		return false
	}
	_, err := s.file.ReadAt(dst, at)
	return err == nil
}

// headBytes returns the size of the prefix and metadata that b would be the start of, or 0.
func headBytes(b []byte) int {
	length := le.Uint32(b[len(messageMarker):])
	if string(b[:len(messageMarker)]) != messageMarker || length == 0 || length%8 != 0 || length > maxMessageBytes {
		return 0
	}
	return prefixBytes + int(length)
}

// readAt reads the message at a given place, if an intact one is there.
func (s *scanner) readAt(f *found, at int64) (ok bool) {
	if f.head = resize(f.head, prefixBytes); !s.read(f.head, at) || headBytes(f.head) == 0 {
		return false
	}
	if f.head = resize(f.head, headBytes(f.head)); !s.read(f.head, at) {
		return false
	}
	if f.message, ok = parseMessage(f.head); !ok {
		return false
	}
	f.start, f.body = at, resize(f.body, int(f.bodyBytes))
	return s.read(f.body, at+int64(len(f.head))) && f.intact(f.head, f.body)
}

// search tries every later place where a message could start.
func (s *scanner) search(f *found) bool {
	const page = 4096
	for start := s.at + 1; start+prefixBytes <= s.size; start += page {
		s.window = resize(s.window, int(min(page+prefixBytes-1, s.size-start)))
		if !s.read(s.window, start) {
			continue
		}
		for i := 0; ; i++ {
			ahead := bytes.Index(s.window[i:], []byte(messageMarker))
			if i += ahead; ahead < 0 || i+prefixBytes > len(s.window) {
				break
			}
			if headBytes(s.window[i:]) > 0 && s.readAt(f, start+int64(i)) {
				return true
			}
		}
	}
	return false
}
