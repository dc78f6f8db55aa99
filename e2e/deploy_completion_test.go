package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

func TestCompletionOffersCommandsAndFlags(t *testing.T) {
	t.Parallel()
	for line, want := range map[string][]string{
		"ommatid s":                     {"simulate"}, // and not the hidden sampler
		"ommatid calibrate d":           {"dark"},
		"ommatid run --rep":             {"--replay"},
		"ommatid backfill walk.csv --i": {"--instance", "--interval"},
		"ommatid info ":                 {}, // which leaves the shell to offer files
		"ommatid run --config ":         {},
	} {
		cmd := exec.Command(clitest.Binary(t))
		cmd.Env = []string{"COMP_LINE=" + line}
		out, err := cmd.Output()
		if got := slices.Sorted(strings.FieldsSeq(string(out))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", line, got, err, want)
		}
	}
}
