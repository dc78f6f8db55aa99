package sim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

// Limits on a panorama's file. The widest is what the format's run-length coding allows.
const (
	minHDRWidth       = 8
	maxHDRWidth       = 1<<15 - 1
	maxHDRHeaderLines = 1000
)

// loadHDR reads the green channel, the nearest to a fly's, of an equirectangular Radiance picture.
func loadHDR(path string) (*radiance, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	scene, err := readHDR(bufio.NewReaderSize(file, 1<<16))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return scene, nil
}

// readHDR resamples each scanline onto the grid as it comes, so a large picture takes no more memory.
func readHDR(r *bufio.Reader) (*radiance, error) {
	width, height, err := readHDRHeader(r)
	if err != nil {
		return nil, err
	}
	scene := new(radiance)
	rgbe := make([]byte, 4*width)
	for y := range height {
		if err := readScanline(r, rgbe); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("the picture is cut short in row %d of %d", y+1, height)
		} else if err != nil {
			return nil, fmt.Errorf("row %d: %w", y+1, err)
		}
		var row [gridWidth]float32
		for x := range width {
			green := decodeGreen(rgbe[4*x:])
			overlaps(x, width, gridWidth, func(column int, share float32) { row[column] += share * green })
		}
		overlaps(y, height, gridHeight, func(i int, share float32) { addScaled(scene[i][:], share, row[:]) })
	}
	return scene, nil
}

// decodeGreen returns a pixel's green, in units that leave room to add up the brightest pixels in a float32.
func decodeGreen(rgbe []byte) float32 {
	if rgbe[3] == 0 {
		return 0
	}
	return float32(math.Ldexp(float64(rgbe[1])+0.5, int(rgbe[3])-140))
}

// overlaps visits the cells, of a line cut in cells parts, that part i of n overlaps, with the share of each that it covers.
func overlaps(i, n, cells int, visit func(cell int, share float32)) {
	from, to := i*cells, (i+1)*cells
	for cell := from / n; cell*n < to; cell++ {
		visit(cell, float32(min(to, (cell+1)*n)-max(from, cell*n))/float32(n))
	}
}

func readHDRHeader(r *bufio.Reader) (width, height int, err error) {
	if magic, err := r.Peek(2); err != nil && !errors.Is(err, io.EOF) {
		return 0, 0, err
	} else if string(magic) != "#?" {
		return 0, 0, errors.New("not a Radiance .hdr picture: it does not start with #?")
	}
	blank := false
	for range maxHDRHeaderLines {
		raw, err := r.ReadSlice('\n')
		if err != nil {
			break
		}
		line := strings.TrimSpace(string(raw))
		if blank {
			return parseResolution(line)
		}
		if format, ok := strings.CutPrefix(line, "FORMAT="); ok && format != "32-bit_rle_rgbe" {
			return 0, 0, fmt.Errorf("its format is %.40q; save it as 32-bit_rle_rgbe", format)
		}
		blank = line == ""
	}
	return 0, 0, errors.New("the Radiance header does not end")
}

func parseResolution(line string) (width, height int, err error) {
	if _, err := fmt.Sscanf(line, "-Y %d +X %d", &height, &width); err != nil {
		return 0, 0, fmt.Errorf(`its resolution is %.40q, not the usual "-Y height +X width"`, line)
	}
	if width < minHDRWidth || width > maxHDRWidth {
		return 0, 0, fmt.Errorf("it is %d pixels wide, and must be from %d to %d", width, minHDRWidth, maxHDRWidth)
	}
	if height < width/2-1 || height > width/2+1 {
		return 0, 0, fmt.Errorf("it is %d x %d; an equirectangular panorama is twice as wide as high", width, height)
	}
	return width, height, nil
}

// readScanline reads a row that is flat, or run-length coded one component at a time.
func readScanline(r *bufio.Reader, rgbe []byte) error {
	if _, err := io.ReadFull(r, rgbe[:4]); err != nil {
		return err
	}
	if rgbe[0] != 2 || rgbe[1] != 2 || rgbe[2] >= 0x80 {
		_, err := io.ReadFull(r, rgbe[4:])
		return err
	}
	if declared := int(rgbe[2])<<8 | int(rgbe[3]); 4*declared != len(rgbe) {
		return fmt.Errorf("it claims %d pixels, not %d: the file is damaged", declared, len(rgbe)/4)
	}
	for component := range 4 {
		if err := readRuns(r, rgbe[component:]); err != nil {
			return err
		}
	}
	return nil
}

// readRuns fills every fourth byte of dst.
func readRuns(r *bufio.Reader, dst []byte) error {
	for at := 0; at < len(dst); {
		code, err := r.ReadByte()
		if err != nil {
			return err
		}
		count, step := int(code), 1
		if code > 0x80 { // one value, repeated
			count, step = count-0x80, 0
		}
		if count == 0 || at+4*(count-1) >= len(dst) {
			return errors.New("a run does not fit it: the file is damaged")
		}
		values, err := r.Peek(1 + (count-1)*step)
		if err != nil {
			return err
		}
		for i := range count {
			dst[at+4*i] = values[i*step]
		}
		at += 4 * count
		if _, err := r.Discard(len(values)); err != nil {
			return err
		}
	}
	return nil
}
