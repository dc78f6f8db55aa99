package outfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/ommatid/ommatid/internal/outfile"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		failure error
		want    string
	}{{io.ErrUnexpectedEOF, "old"}, {nil, "new"}} {
		err := outfile.Write(link, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, c.failure)
		})
		got, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		entries, _ := os.ReadDir(dir)
		if !errors.Is(err, c.failure) || string(got) != c.want || info.Mode().Perm() != 0o600 || len(entries) != 2 {
			t.Errorf("after %v: %q with mode %v, among %v", err, got, info.Mode(), entries)
		}
	}
	if outfile.Guard(link, path) == nil || outfile.Guard(filepath.Join(dir, "other"), path) != nil {
		t.Error("Guard does not tell an input by another name from a new file")
	}
}
