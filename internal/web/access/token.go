// Package access decides who may use a daemon: on loopback, this machine's
// programs and the daemon's own page; elsewhere, whoever holds the token.
package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// TokenPath returns the configured path, or else the default one.
func TokenPath(configured string) (string, error) {
	if configured != "" {
		return configured, nil
	}
	if state := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(state) > 0 {
		return filepath.Join(state[0], "token"), nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("no folder for the access token: %w; set token_file in the config", err)
	}
	return filepath.Join(dir, "ommatid", "token"), nil
}

var errEmpty = errors.New("the file is empty")

// ReadToken returns the token in a file.
func ReadToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the access token: %w", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if token == "" {
		return "", fmt.Errorf("no access token in %s: %w", path, errEmpty)
	}
	// These characters need no escape in a header, a cookie or a URL.
	if !regexp.MustCompile(`^[\w.~-]{16,256}$`).MatchString(token) {
		return "", fmt.Errorf("the access token in %s must be 16 to 256 letters, digits or marks from -._~; delete the file to have one made", path)
	}
	return token, nil
}

// EnsureToken is ReadToken, but first makes a token if there is none.
func EnsureToken(path string) (string, error) {
	token, err := ReadToken(path)
	if errors.Is(err, errEmpty) { // as a power cut leaves it; a new file gets the right mode
		_ = os.Remove(path) // if this fails, so does create
	} else if !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token = rand.Text()
	if err := create(path, token); err != nil {
		return "", fmt.Errorf("cannot save an access token: %w; set token_file in the config", err)
	}
	return token, nil
}

func create(path, token string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, token)
	return errors.Join(err, file.Sync(), file.Close())
}
