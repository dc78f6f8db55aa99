package e2e

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/info"
)

func infoOf(t *testing.T, args ...string) (summary info.Summary) {
	t.Helper()
	if err := json.Unmarshal([]byte(clitest.Run(t, append([]string{"info", "--json"}, args...)...)), &summary); err != nil {
		t.Fatal(err)
	}
	return summary
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func fileWith(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func converted(t *testing.T, input, name string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	clitest.Run(t, append([]string{"convert", input, "--out", path}, flags...)...)
	return path
}

func shortWalk(t *testing.T, name string, flags ...string) string {
	t.Helper()
	return simulateTo(t, name, append([]string{"--duration=3s"}, flags...)...)
}

func TestConvertBetweenFormats(t *testing.T) {
	walk := shortWalk(t, "walk", "--dead-pixels=2")
	csv, parquet := converted(t, walk, "walk.csv"), converted(t, walk, "walk.parquet")
	if !bytes.Equal(contentOf(t, converted(t, parquet, "again.csv")), contentOf(t, csv)) {
		t.Error("the CSV and Parquet exports differ")
	}
	want := infoOf(t, walk)
	for _, input := range []string{walk, csv, parquet, converted(t, csv, "table.arrows")} {
		got := infoOf(t, input)
		if got.Frames != 3000 || got.Lost != 0 || !got.Simulated || len(got.Light.DeadPixels) != 2 ||
			math.Abs(got.Motion["yaw"].SDDPS-want.Motion["yaw"].SDDPS) > 1e-4 {
			t.Errorf("%s: %+v", input, got)
		}
	}
	if text := clitest.Run(t, "info", csv); !strings.Contains(text, "SIMULATED") || !strings.Contains(text, "USABLE WITH FLAWS") {
		t.Errorf("info says:\n%s", text)
	}
	if text := clitest.Refused(t, "info", converted(t, walk, "counts.csv", "--raw")); !strings.Contains(text, `no column "pd00"`) {
		t.Errorf("raw counts were not told from light: %s", text)
	}
}

func TestConvertNeverWritesOverItsInput(t *testing.T) {
	walk := shortWalk(t, "walk")
	segment := filepath.Join(walk, "000001.arrows")
	before := contentOf(t, segment)
	for _, args := range [][2]string{{segment, segment}, {walk, segment}, {filepath.Dir(walk), segment}, {walk, walk}, {segment, walk}, {walk, walk + ".xlsx"}} {
		clitest.Refused(t, "convert", args[0], "--out", args[1])
	}
	if !bytes.Equal(contentOf(t, segment), before) {
		t.Error("the input has changed")
	}
}

func TestAFileNameNeedNotBeUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	walk := shortWalk(t, "for\xeat.csv", "--motion", shortWalk(t, "h\xe4nde.csv"))
	if got := infoOf(t, converted(t, walk, "caf\xe9.arrows")); got.Frames != 3000 {
		t.Errorf("%+v", got)
	}
}

func TestFramesLostInStepWithALampAreStillLost(t *testing.T) {
	var kept []byte
	for number, line := range bytes.SplitAfter(contentOf(t, shortWalk(t, "walk.csv", "--flicker=0.3")), []byte("\n")) {
		if number%10 != 3 {
			kept = append(kept, line...)
		}
	}
	if got := infoOf(t, fileWith(t, "gappy.csv", kept)); got.RateHz != 1000 || got.Lost != 300 {
		t.Errorf("%d frames lost at %v Hz", got.Lost, got.RateHz)
	}
}

func TestInfoAccountsForDamage(t *testing.T) {
	content := contentOf(t, shortWalk(t, "walk.arrows"))
	clear(content[:4096])
	content[len(content)/2] ^= 1
	damaged := fileWith(t, "damaged.arrows", content)

	if got := infoOf(t, damaged); got.Frames != 2750 || got.LostByCause["damage"] != 250 || len(got.Damage) != 2 {
		t.Errorf("%+v", got)
	}
	repaired := filepath.Join(t.TempDir(), "repaired.arrows")
	if result := clitest.Try(t, "convert", damaged, "--out", repaired); result.ExitCode != 0 || !strings.Contains(result.Stderr, "damaged bytes") {
		t.Errorf("%+v", result)
	}
	if got := infoOf(t, repaired); got.Frames != 2750 || got.Lost != 250 || len(got.Damage) != 0 {
		t.Errorf("%+v", got)
	}
}

func TestConvertATableFromAnotherInstrument(t *testing.T) {
	ours := shortWalk(t, "walk.csv", "--rate=500")
	text := strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n", "pd", "AI", "t_s", "Zeit", "gyro_", "G").Replace(string(contentOf(t, ours)))
	theirs := fileWith(t, "messung.txt", []byte("\ufeffMessung 3\r\n\r\n"+text))
	config := fileWith(t, "card.toml", []byte("[table]\ntime_column = 'overruled'\npixel_columns = ['ai00..ai60']\n"))

	if message := clitest.Refused(t, "info", theirs); !strings.Contains(message, "messung.txt: line 3") || !strings.Contains(message, "--pixel-columns") {
		t.Error(message)
	}
	again := converted(t, theirs, "again.csv", "--config", config, "--time-column=zeit", "--gyro-columns=Gyaw_dps..Groll_dps")
	if !bytes.Equal(contentOf(t, again), contentOf(t, ours)) {
		t.Error("the table has changed")
	}
}

// runDocumented runs the Python of a page of the manual on an input, and then more.
func runDocumented(t *testing.T, page, more string, args ...string) {
	t.Helper()
	code := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(contentOf(t, clitest.Root("docs", page)))
	if code == nil {
		t.Fatalf("%s shows no Python", page)
	}
	if out, err := exec.Command(clitest.Python(t), append([]string{"-c", string(code[1]) + more}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", page, err, out)
	}
}

func TestPyArrowReadsWhatWeWrite(t *testing.T) {
	walk := shortWalk(t, "walk")
	runDocumented(t, "recordings.md", `
table.validate(full=True)
raw, calibrated = (np.genfromtxt(path, delimiter=",", skip_header=1) for path in sys.argv[2:])
dark = json.loads(table.schema.metadata[b"ommatid.header"])["calibration"]["photodiodes"]["dark_v"]
assert counts.dtype == np.int32 and counts.shape == (3000, 64)
np.testing.assert_array_equal(np.where(bad, np.nan, counts), raw[:, 2:66])
np.testing.assert_allclose(np.c_[t_s, volts - dark, gyro_dps], calibrated[:, :65], atol=1e-6)
`, walk, converted(t, walk, "counts.csv", "--raw"), converted(t, walk, "walk.csv"))

	// PyArrow's own Parquet has dictionaries, Snappy, and here several row groups and narrower types.
	csv, theirs := converted(t, walk, "walk.csv"), filepath.Join(t.TempDir(), "theirs.parquet")
	noRoll := filepath.Join(t.TempDir(), "no-roll.parquet")
	runDocumented(t, "tables.md", `
import pyarrow as pa, pyarrow.csv
assert light.shape == (3000, 61) and 10 < yaw_dps.std() and table.equals(pa.csv.read_csv(sys.argv[2]))
table = table.set_column(65, "simulated", table["simulated"].cast(pa.bool_())).append_column("note", [["x"] * 3000])
pq.write_table(table.set_column(64, "gyro_roll_dps", pa.nulls(3000)), sys.argv[4])
pq.write_table(table, sys.argv[3], row_group_size=1100, data_page_size=1000, dictionary_pagesize_limit=2000)
`, converted(t, walk, "walk.parquet"), csv, theirs, noRoll)
	if got := infoOf(t, noRoll); got.Frames != 3000 || len(got.Motion) != 2 {
		t.Errorf("with a column that has no type and no values: %+v", got)
	}
	if !bytes.Equal(contentOf(t, converted(t, theirs, "again.csv")), contentOf(t, csv)) {
		t.Error("PyArrow's Parquet does not read as the table that it was made from")
	}
}
