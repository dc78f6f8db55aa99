package segment

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// File is a segment on disk.
type File struct {
	Path  string
	Bytes int64
	// Number is its place in the recording, and 0 if its name does not give one.
	Number int
}

// IsSegment reports whether a file is named as a segment is.
func IsSegment(path string) bool { return strings.EqualFold(filepath.Ext(path), Extension) }

// IsNumbered reports whether a file has one of the names that Name gives.
func IsNumbered(path string) bool { return filepath.Base(path) == Name(numberOf(path)) }

func numberOf(path string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))) // 0 for any other name
	return number
}

// List returns the segments in a folder, in order.
func List(dir string) ([]File, error) {
	entries, err := os.ReadDir(dir)
	var files []File
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if !IsSegment(name) || name[0] == '.' { // macOS leaves hidden twins on memory sticks
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: path, Bytes: info.Size(), Number: numberOf(name)})
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Number, b.Number) })
	return files, err
}

// locate returns the segments that a path stands for: itself, those in it, or
// those of the one recording in it.
func locate(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []File{{Path: path, Bytes: info.Size()}}, nil
	}
	files, err := List(path)
	if len(files) > 1 && files[1].Number == 0 { // simulated walks can have one header, and would be spliced
		return nil, fmt.Errorf("%s and %s are not numbered as the segments of one recording are; name each file as an input", files[0].Path, files[1].Path)
	} else if err != nil || len(files) > 0 {
		return files, err
	}

	entries, err := os.ReadDir(path)
	var recordings []string
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		if innerFiles, _ := List(inner); len(innerFiles) > 0 { // anything else is no recording
			files, recordings = innerFiles, append(recordings, inner)
		}
	}
	switch {
	case len(recordings) > 1:
		return nil, fmt.Errorf("%s holds %d recordings; name one, such as %s", path, len(recordings), recordings[len(recordings)-1])
	case len(recordings) == 0 && err == nil:
		return nil, fmt.Errorf("%s is no recording: it holds no %s files", path, Extension)
	}
	return files, err
}
