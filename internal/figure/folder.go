package figure

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ommatid/ommatid/internal/outfile"
)

// Folder is where a page is published. It may hold other files, which are
// never touched: only an earlier page of the same command is replaced.
type Folder struct {
	Path string
	// Generator names the command, as "ommatid report" does.
	Generator string
}

// Check refuses a folder that plainly cannot take a page, before the work is done.
func (f Folder) Check() error {
	_, err := f.published()
	return err
}

// published returns the names of the files that an earlier page brought with it.
func (f Folder) published() ([]string, error) {
	if info, err := os.Stat(f.Path); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and the output is a folder; choose another name", f.Path)
	}
	index, err := os.ReadFile(filepath.Join(f.Path, indexName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !bytes.Contains(index, fmt.Appendf(nil, `<meta name="generator" content=%q>`, f.Generator)) {
		return nil, f.inTheWay(indexName)
	}
	names := []string{indexName}
	for _, link := range regexp.MustCompile(`<a data-file href="([\w-]+\.\w+)">`).FindAllSubmatch(index, -1) {
		names = append(names, string(link[1]))
	}
	return names, nil
}

func (f Folder) inTheWay(name string) error {
	return fmt.Errorf("%s is in the way and was not made by %s; move it, or choose another folder",
		filepath.Join(f.Path, name), f.Generator)
}

// Publish writes the page and its files, and returns the page's path. Nothing
// takes its place in the folder until everything has been written.
func (f Folder) Publish(page *Page) (string, error) {
	files, err := page.files(f.Generator)
	if err != nil {
		return "", err
	}
	earlier, err := f.published()
	if err != nil {
		return "", err
	}
	for _, file := range files {
		if _, err := os.Lstat(filepath.Join(f.Path, file.Name)); err == nil && !slices.Contains(earlier, file.Name) {
			return "", f.inTheWay(file.Name)
		}
	}
	if err := f.install(files); err != nil {
		return "", fmt.Errorf("cannot write to %s: %w", f.Path, err)
	}
	for _, name := range earlier {
		if !slices.ContainsFunc(files, func(file File) bool { return file.Name == name }) {
			os.Remove(filepath.Join(f.Path, name)) // it would pass for part of the new page
		}
	}
	return filepath.Join(f.Path, indexName), nil
}

func (f Folder) install(files []File) error {
	if err := os.MkdirAll(f.Path, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(f.Path, ".ommatid-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	var writers errgroup.Group // so that the files wait for the disk together
	for _, file := range files {
		writers.Go(func() error { return file.Save(staging) })
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.Rename(filepath.Join(staging, file.Name), filepath.Join(f.Path, file.Name)); err != nil {
			return err
		}
	}
	return nil
}

// Save writes the file into a folder, atomically, over any other of its name.
func (f File) Save(dir string) error {
	return outfile.Write(filepath.Join(dir, f.Name), func(w io.Writer) error {
		_, err := w.Write(f.Content)
		return err
	})
}
