// Package outfile writes results so that a failure never leaves half a file,
// and a slip of the keyboard never costs an input.
package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write calls fill with a buffered temporary file, and puts it at path only if fill succeeds.
func Write(path string, fill func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it exists and is not a plain file", path)
		}
		if path, err = filepath.EvalSymlinks(path); err != nil { // replace a link's target, and not the link
			return err
		}
		mode = old.Mode().Perm()
	}
	temp, err := os.OpenFile(TempPath(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	defer os.Remove(temp.Name())
	defer temp.Close()

	buffered := bufio.NewWriterSize(temp, 1<<18)
	if err := fill(buffered); err != nil {
		return err
	}
	if err := errors.Join(buffered.Flush(), temp.Sync(), temp.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // makes the rename survive a power cut, on the systems that allow it
		_ = folder.Close()
	}
	return nil
}

// TempPath returns a new, hidden name beside path.
func TempPath(path string) string {
	return filepath.Join(filepath.Dir(path), ".ommatid-"+rand.Text()[:8])
}

// Guard refuses an output that is one of the inputs, or a file of an input folder.
func Guard(output string, inputs ...string) error {
	out, outErr := os.Stat(output)
	parent, parentErr := os.Stat(filepath.Dir(output))
	for _, input := range inputs {
		in, err := os.Stat(input)
		switch {
		case err != nil: // opening it will say why
		case outErr == nil && os.SameFile(out, in):
			return fmt.Errorf("the output %s is the input %s; choose another name", output, input)
		case parentErr == nil && os.SameFile(parent, in) && (outErr == nil || filepath.Ext(output) == ".arrows"):
			return fmt.Errorf("the output %s would change the recording %s; choose another folder", output, input)
		}
	}
	return nil
}
