package table

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/ommatid/ommatid/internal/property"
)

// checkScan returns whether the quick path took the text, and fails if it then disagrees with strconv.
func checkScan(t rapid.TB, text string) bool {
	got, end, ok := scanNumber(append([]byte(text+"\n"), make([]byte, lookAhead)...), 0, '.')
	if !ok {
		return false
	}
	if want, err := strconv.ParseFloat(text[:end], 64); err != nil || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q read as %v; strconv gives %v, %v", text[:end], got, want, err)
	}
	return end == len(text)
}

func TestScanningAgreesWithStrconv(t *testing.T) {
	plain := rapid.StringMatching(`-?[0-9]{1,9}(\.[0-9]{0,10})?`)
	other := rapid.StringMatching(`-?[0-9]{0,21}\.?[0-9]{0,21}([eE][-+]?[0-9]{0,2})?`)
	property.Check(t, func(t *rapid.T) {
		for range 100 {
			if text := plain.Draw(t, "plain"); !checkScan(t, text) {
				t.Fatalf("%q missed the quick path", text)
			}
			checkScan(t, other.Draw(t, "other"))
			checkScan(t, strconv.FormatFloat(rapid.Float64Range(-1e3, 1e3).Draw(t, "v"), 'e', 18, 64))
		}
	})
}

func FuzzScanNumber(f *testing.F) {
	for _, seed := range []string{"9007199254740993", "9007199254740992.5", "-0", "0.", ".5e-3", "9999999999999999999", "1e22", "0.1234567890123456789"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkScan(t, text) })
}

func TestWrittenNumbersReadBack(t *testing.T) {
	values := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-2, 2), rapid.Float64Range(-2e8, 2e8))
	property.Check(t, func(t *rapid.T) {
		for range 200 {
			v, decimals := values.Draw(t, "v"), rapid.IntRange(0, maxDecimals).Draw(t, "decimals")
			rounded := round(v, decimals)
			if math.Abs(rounded-v) > 0.5/exactPowers[decimals]+math.Abs(v)*1e-15 {
				t.Fatalf("%v to %d decimals is %v", v, decimals, rounded)
			}
			for text, want := range map[string]float64{
				string(appendExact(nil, v)):             v,
				string(appendExact(nil, rounded)):       rounded,
				string(appendRounded(nil, v, decimals)): rounded,
			} {
				if got, err := strconv.ParseFloat(text, 64); err != nil || got != want {
					t.Fatalf("%v (%d decimals) was written as %q", want, decimals, text)
				}
			}
		}
	})
}
