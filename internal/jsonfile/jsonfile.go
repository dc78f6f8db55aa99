// Package jsonfile reads and writes the versioned JSON files: models and calibrations.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ommatid/ommatid/internal/outfile"
)

// maxBytes is far above any model or calibration, and stops a recording given
// by mistake from being read into memory.
const maxBytes = 16 << 20

// nullInList finds what scripts write for NaN, and encoding/json would read as 0.
var nullInList = regexp.MustCompile(`[\[,]\s*null`)

// Format names a kind of file and the newest version of it.
type Format struct {
	Name    string `json:"format"`
	Version int    `json:"version"`
}

// Content is what a file holds.
type Content interface{ Validate() error }

type envelope[T Content] struct {
	Format
	Content *T `json:"content"`
}

// Load reads a file of the given format and checks its content.
func Load[T Content](path string, format Format) (content T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return content, err
	}
	defer file.Close()
	if content, err = Read[T](file, format); err != nil {
		return content, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

// Read is Load for an open stream.
func Read[T Content](r io.Reader, format Format) (content T, err error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(r, maxBytes), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return content, err
	}
	var found Format
	if err := json.Unmarshal(text, &found); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", lineAt(text, int(syntax.Offset)), err)
		}
		return content, fmt.Errorf("not an %s file: %w", format.Name, err)
	}
	if found.Name != format.Name {
		return content, fmt.Errorf("not an %s file: its format is %q", format.Name, found.Name)
	}
	if found.Version < 1 || found.Version > format.Version {
		return content, fmt.Errorf("format version %d is unknown to this release, which reads up to %d", found.Version, format.Version)
	}
	if bytes.Contains(text, []byte("null")) { // far quicker than the pattern
		if at := nullInList.FindIndex(text); at != nil {
			return content, fmt.Errorf("line %d: a list holds null, where it needs a value", lineAt(text, at[1]))
		}
	}
	var file envelope[T]
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return content, err
	}
	if file.Content == nil {
		return content, errors.New("it has no content")
	}
	return *file.Content, (*file.Content).Validate()
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// Save checks content and writes it atomically.
func Save[T Content](path string, format Format, content T) error {
	if err := content.Validate(); err != nil {
		return err
	}
	return outfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(envelope[T]{format, &content})
	})
}
