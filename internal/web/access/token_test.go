package access

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	t.Setenv("STATE_DIRECTORY", filepath.Join(t.TempDir(), "state"))
	path, _ := TokenPath("")
	seen := map[string]bool{}
	for range 2 {
		made, err := EnsureToken(path)
		if again, _ := EnsureToken(path); err != nil || len(made) < 26 || again != made || seen[made] {
			t.Fatalf("got %q and then %q, %v", made, again, err)
		}
		seen[made] = true
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(path, os.Getenv("STATE_DIRECTORY")) {
			t.Errorf("%s is %v, %v", path, info, err)
		}
		if err := os.Truncate(path, 0); err != nil { // as by a power cut
			t.Fatal(err)
		}
	}
}

func TestATypedTokenIsReadOrRefused(t *testing.T) {
	const token = "sixteen-letters_0"
	path := filepath.Join(t.TempDir(), "token")
	for text, want := range map[string]string{
		token: token, "\ufeff " + token + "\r\n\r\n": token,
		"short": "", "two words that are long": "", token + "\n" + token: "",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := EnsureToken(path)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), text) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}
