package segment

import (
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// These options are constants, so the constructors cannot fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
			zstd.WithWindowSize(256<<10), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxMessageBytes))
		return decoder
	})
)

// Constants of the Zstandard format, RFC 8878.
const (
	// The frame has a four-byte content size, a single segment and a checksum.
	zstdFrameStart = "\x28\xb5\x2f\xfd\xa4"
	zstdBlockBytes = 128 << 10
	// A compressed block, of Huffman literals in four streams with 18-bit sizes.
	compressedBlock, huffmanLiterals = 2 << 1, 2 | 3<<2
	literalsHeaderBytes              = 5
)

// appendNoisy compresses data in which repeats are chance, as a zstd frame
// that holds Huffman codes alone. Looking for the repeats, which the library
// cannot be told to leave out, would take most of the time to write and read.
func appendNoisy(dst, data []byte, scratch *huff0.Scratch) []byte {
	frame := le.AppendUint32(append(dst, zstdFrameStart...), uint32(len(data)))
	left := len(data)
	for block := range slices.Chunk(data, zstdBlockBytes) {
		scratch.Reuse = huff0.ReusePolicyNone
		codes, _, err := huff0.Compress4X(block, scratch)
		if err != nil || len(codes) > len(block)-16 {
			break
		}
		header := (literalsHeaderBytes+len(codes)+1)<<3 | compressedBlock
		if left -= len(block); left == 0 {
			header |= 1
		}
		frame = append(frame, byte(header), byte(header>>8), byte(header>>16))
		frame = le.AppendUint64(frame, huffmanLiterals|uint64(len(block))<<4|uint64(len(codes))<<22)
		frame = append(append(frame[:len(frame)-8+literalsHeaderBytes], codes...), 0) // no sequences
	}
	if left > 0 || len(data) == 0 { // too short, too plain or too random for Huffman
		return compressor().EncodeAll(data, dst)
	}
	return le.AppendUint32(frame, uint32(xxhash.Sum64(data)))
}
