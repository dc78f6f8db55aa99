package table_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording/table"
)

// sheet is a table's cells, with the header first.
type sheet [][]string

func value(row, channel int) float64 { return float64((row*64+channel)*37%2000-500) / 16 }

// clean returns a table in our own spelling, at 1 kHz.
func clean(rows int) sheet {
	s := sheet{{"t_s"}}
	for channel := range daq.Channels {
		s[0] = append(s[0], table.ChannelColumn(channel))
	}
	for row := range rows {
		cells := []string{fmt.Sprintf("%.6f", float64(row)/1000)}
		for channel := range daq.Channels {
			cells = append(cells, strconv.FormatFloat(value(row, channel), 'f', -1, 64))
		}
		s = append(s, cells)
	}
	return s
}

func cleanSample(row int) daq.Sample {
	s := daq.Sample{Seq: uint64(row), Trigger: time.Duration(row) * time.Millisecond}
	for channel := range s.Values {
		s.Values[channel] = value(row, channel)
	}
	return s
}

func (s sheet) join(separator, newline string) string {
	var text strings.Builder
	for _, cells := range s {
		text.WriteString(strings.Join(cells, separator) + newline)
	}
	return text.String()
}

func (s sheet) csv() string { return s.join(",", "\n") }

// each returns the sheet with change applied to a copy of each line.
func (s sheet) each(change func(line int, cells []string) []string) (changed sheet) {
	for line, cells := range s {
		changed = append(changed, change(line, slices.Clone(cells)))
	}
	return changed
}

func (s sheet) with(line, column int, cell string) sheet {
	changed := slices.Clone(s)
	changed[line] = slices.Clone(s[line])
	changed[line][column] = cell
	return changed
}

func save(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type content struct {
	samples    []daq.Sample
	layout     daq.Layout
	damage     string
	lostAtEnds uint64
}

func read(path string, options table.Options) (c content, _ error) {
	r, err := table.Open(path, options)
	if err != nil {
		return c, err
	}
	defer r.Close()
	buffer := make([]daq.Sample, 97)
	for err == nil {
		var n int
		n, err = r.Read(buffer)
		c.samples = append(c.samples, buffer[:n]...)
	}
	c.lostAtEnds = r.LostAtEnds()
	if c.layout, c.damage = *r.Layout(), strings.Join(r.Damage(), "\n"); errors.Is(err, io.EOF) {
		return c, nil
	}
	return c, err
}

func mustRead(t *testing.T, text string, options table.Options) content {
	t.Helper()
	c, err := read(save(t, "walk.csv", text), options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func labVIEWSegment(clock string, s sheet) string {
	rows := s.each(func(line int, cells []string) []string {
		if cells[0] = ""; line == 0 {
			cells[0], cells = "X_Value", append(cells, "Comment")
		}
		return cells
	})
	return "\t\nChannels\t64\nTime\t" + clock + "\nX0\t0,0E+0\t0,0E+0\nDelta_X\t1,000000E-3\t1,000000E-3\n***End_of_Header***\t\n" +
		strings.ReplaceAll(rows.join("\t", "\n"), ".", ",")
}

const labVIEWHeader = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\nTime\t09:00:00,5\n***End_of_Header***\t\n"

func TestEverySpellingGivesTheSameSamples(t *testing.T) {
	const rows = 1300 // more than two chunks
	s := clean(rows)
	commas := func(text string) string { return strings.ReplaceAll(text, ".", ",") }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.join("\t", "\r\n"))
	quoted := s.each(func(_ int, cells []string) []string { return []string{`"` + commas(strings.Join(cells, `","`)) + `"`} })
	renamed := s.each(func(line int, cells []string) []string {
		for i := 1; i < len(cells) && line == 0; i++ {
			cells[i] = fmt.Sprintf("Dev1/ai%d", i-1)
		}
		for i := 62; i < len(cells) && line > 0; i++ {
			cells[i] = fmt.Sprint(value(line-1, i-1)/64 + 2.5)
		}
		if cells[0] = strconv.Itoa(line - 1); line == 0 {
			cells[0] = "Time (ms)"
		}
		return cells
	})

	for name, c := range map[string]struct {
		text    string
		options table.Options
	}{
		"clean":                 {text: s.csv()},
		"no last newline":       {text: strings.TrimSpace(s.csv())},
		"tabs":                  {text: s.join("\t", "\n")},
		"semicolons, commas":    {text: commas(s.join(";", "\r\n"))},
		"quoted decimal commas": {text: quoted.csv()},
		"BOM and CRLF":          {text: "\ufeff" + s.join(",", "\r\n")},
		"CR":                    {text: s.join(",", "\r")},
		"UTF-16":                {text: utf16},
		"padded":                {text: s.join(" , ", " \n")},
		"NumPy":                 {text: "# " + s.join("  ", "\n")},
		"trailing separators":   {text: s.join(",", ",\n")},
		"title rows":            {text: "Walk 3, in the wood\nrate,1000\n\n" + s.csv()},
		"a row of units":        {text: s[:1].csv() + "s" + strings.Repeat(",V", 64) + "\n" + s[1:].csv()},
		"blank rows":            {text: s.join(",", "\n\n"+strings.Repeat(",", 64)+"\n")},
		"comment, header again": {text: s[:700].csv() + "# battery changed\n" + s[:1].csv() + s[700:].csv()},
		"letter case":           {text: strings.ToUpper(s.csv())},
		"reversed": {text: s.each(func(_ int, cells []string) []string {
			slices.Reverse(cells)
			return cells
		}).csv()},
		"other columns": {text: s.each(func(line int, cells []string) []string {
			return slices.Insert(cells, 3, []string{"note", `"left, then right"`, "", "x"}[line%4])
		}).csv()},
		"no times": {
			text:    s.each(func(_ int, cells []string) []string { return cells[1:] }).csv(),
			options: table.Options{RateHz: 1000},
		},
		"other names and units": {text: renamed.csv(), options: table.Options{
			TimeColumn: "time (ms)", TimeUnit: "ms", PixelColumns: []string{"dev1/ai0..dev1/ai60"},
			GyroColumns: []string{"Dev1/ai61..Dev1/ai63"}, GyroScale: 64, GyroZero: 2.5,
		}},
		"no header": {text: s[1:].csv(), options: table.Options{
			TimeColumn: "#1", PixelColumns: []string{"#2..#62"}, GyroColumns: []string{"#63", "#64", "#65"},
		}},
		"no header, no times": {
			text:    s[1:].csv(),
			options: table.Options{RateHz: 1000, PixelColumns: []string{"#2..#62"}, GyroColumns: []string{"#63..#65"}},
		},
		"LabVIEW": {text: labVIEWHeader + labVIEWSegment("09:00:01,25", s[:1001]) +
			labVIEWSegment("09:00:02,25", slices.Concat(s[:1], s[1001:]))},
		"LabVIEW with times": {text: strings.Replace(labVIEWHeader, "No", "One", 1) + s.with(0, 0, "X_Value").join("\t", "\r\n")},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, c.text, c.options)
			if len(got.samples) != rows || got.layout.RateHz != 1000 || got.damage != "" {
				t.Fatalf("%d rows at %v Hz; damage: %s", len(got.samples), got.layout.RateHz, got.damage)
			}
			for row, sample := range got.samples {
				if sample != cleanSample(row) {
					t.Fatalf("row %d is %v, not %v", row, sample, cleanSample(row))
				}
			}
		})
	}
}

func TestEmptyCellsAreBadAndJumpsAreGaps(t *testing.T) {
	s := clean(20).with(3, 1, "").with(3, 64, "").with(4, 8, "NaN").with(4, 9, "#N/A").with(4, 10, "inf")
	got := mustRead(t, slices.Delete(s, 10, 15).csv(), table.Options{}).samples
	if got[1].Bad != 0 || got[2].Bad != 1|1<<63 || got[3].Bad != 7<<7 {
		t.Errorf("bad channels: %b, %b, %b", got[1].Bad, got[2].Bad, got[3].Bad)
	}
	if got[8] != cleanSample(8) || got[9] != cleanSample(14) {
		t.Errorf("around the gap are frames %d and %d", got[8].Seq, got[9].Seq)
	}

	got = mustRead(t, labVIEWHeader+labVIEWSegment("23:59:59,9", clean(50))+labVIEWSegment("00:00:00,2", clean(50)), table.Options{}).samples
	if got[49].Seq != 49 || got[50].Seq != 300 {
		t.Errorf("LabVIEW segments 0.3 s apart meet at frames %d and %d", got[49].Seq, got[50].Seq)
	}
}

func TestChannelsWithNoColumnAreAbsent(t *testing.T) {
	got := mustRead(t, clean(5).each(func(_ int, cells []string) []string { return cells[:62] }).csv(), table.Options{})
	if got.layout.HasGyro() || got.samples[4].Bad != 7<<daq.FirstGyro {
		t.Errorf("with no gyro columns, the bad channels are %b", got.samples[4].Bad)
	}
	got = mustRead(t, "t_s,yaw_dps\n0,5\n0.01,6\n", table.Options{GyroOnly: true})
	if s := got.samples[1]; s.Bad != ^daq.Mask(1<<daq.FirstGyro) || s.Values[daq.FirstGyro] != 6 {
		t.Errorf("a trace of motion gives %v", s)
	}
}

func TestRateIsFoundFromTheTimes(t *testing.T) {
	for _, c := range []struct {
		hz, startS, jitter float64
		decimals           int
	}{{500, 0, 0, 6}, {1000, 1.7e9, 0, 6}, {1000, 12, 0.4, 6}, {1024, 0, 0, 6}, {400, 0, 0, 3}, {300, -1, 0, 3}, {2000.0 / 7, 0, 0, 4}, {25600, 0, 0, 6}} {
		random := rand.New(rand.NewPCG(1, 2))
		text, seqs := "t_s,yaw_dps\n", []uint64(nil)
		for seq := uint64(0); len(seqs) < 2000; seq++ {
			if seq%100 < 97 {
				seqs = append(seqs, seq)
				text += fmt.Sprintf("%.*f,1\n", c.decimals, c.startS+(float64(seq)+c.jitter*random.Float64())/c.hz)
			}
		}
		got := mustRead(t, text, table.Options{GyroOnly: true})
		if hz := got.layout.RateHz; math.Abs(hz/c.hz-1) > 1e-5 {
			t.Errorf("%+v: found %v Hz", c, hz)
		}
		if !slices.EqualFunc(got.samples, seqs, func(s daq.Sample, seq uint64) bool { return s.Seq == seq }) {
			t.Errorf("%+v: the gaps are misplaced", c)
		}
	}
}

// swinging returns the kept frames of a smooth signal, with times to so many decimals.
func swinging(hz float64, decimals int, amplitude float64, kept func(seq int) bool) (text string, seqs []uint64) {
	random, rows := rand.New(rand.NewPCG(1, 2)), []byte("t_s,yaw_dps\n")
	for seq := range 12_000 {
		if seconds := float64(seq) / hz; kept(seq) {
			rows = fmt.Appendf(rows, "%.*f,%.3f\n", decimals, 7+seconds, amplitude*math.Sin(20*seconds)+0.1*random.NormFloat64())
			seqs = append(seqs, uint64(seq))
		}
	}
	return string(rows), seqs
}

func TestRoundedTimesGetTheirSteadyClockBack(t *testing.T) {
	for _, c := range []struct {
		hz       float64
		decimals int
	}{{960, 3}, {900, 3}, {800, 3}, {750, 3}, {700, 3}, {600, 3}, {512, 3}, {400, 3}, {300, 4}, {1024, 4}, {8000, 4}, {80, 2}, {2000.0 / 7, 3}} {
		text, seqs := swinging(c.hz, c.decimals, 100, func(seq int) bool { return seq%1000 != 400 && seq/50 != 40 })
		got := mustRead(t, text, table.Options{GyroOnly: true})
		if math.Abs(got.layout.RateHz/c.hz-1) > 2e-4 {
			t.Errorf("%+v: found %v Hz", c, got.layout.RateHz)
			continue
		}
		for i := 1; i < len(seqs); i++ {
			frames := (got.samples[i].Trigger - got.samples[i-1].Trigger).Seconds() * c.hz
			if got.samples[i].Seq != seqs[i] || math.Abs(frames-float64(seqs[i]-seqs[i-1])) > 0.01 {
				t.Errorf("%+v: frame %d is read as %d, %.3f periods after the row before", c, seqs[i], got.samples[i].Seq, frames)
				break
			}
		}
	}
}

func TestARateThatIsGivenSettlesRounding(t *testing.T) {
	for _, hz := range []float64{990, 800} {
		text, seqs := swinging(hz, 3, 0, func(seq int) bool { return seq/500 != 3 })
		got := mustRead(t, text, table.Options{GyroOnly: true, RateHz: hz})
		if !slices.EqualFunc(got.samples, seqs, func(s daq.Sample, seq uint64) bool { return s.Seq == seq }) {
			t.Errorf("at %v Hz, the gaps are misplaced", hz)
		}
	}
}

func TestFramesLostInARhythmAreNotRounding(t *testing.T) {
	fourOfFive := func(seq int) bool { return seq%5 != 3 }
	moving, seqs := swinging(1000, 3, 100, fourOfFive)
	still, _ := swinging(1000, 3, 0, fourOfFive)
	for _, got := range []content{mustRead(t, moving, table.Options{GyroOnly: true}), mustRead(t, still, table.Options{GyroOnly: true, RateHz: 1000})} {
		if !slices.EqualFunc(got.samples, seqs, func(s daq.Sample, seq uint64) bool {
			return s.Seq == seq && s.Trigger == 7*time.Second+time.Duration(seq)*time.Millisecond
		}) {
			t.Errorf("the gaps are misplaced, at %v Hz", got.layout.RateHz)
		}
	}
	if _, err := read(save(t, "still.csv", still), table.Options{GyroOnly: true}); err == nil || !strings.Contains(err.Error(), "800 Hz with too few digits, or 1000 Hz") {
		t.Errorf("with only noise to go by: %v", err)
	}
}

func TestFloat32TimesGetTheirSteadyClockBack(t *testing.T) {
	type motion struct {
		TimeS  float32 `parquet:"t_s"`
		YawDPS float32 `parquet:"yaw_dps"`
	}
	rows, path := make([]motion, 5000), filepath.Join(t.TempDir(), "walk.parquet")
	for i := range rows {
		rows[i].TimeS = float32(1500 + float64(i)/1000)
	}
	if err := parquet.WriteFile(path, rows); err != nil {
		t.Fatal(err)
	}
	got, err := read(path, table.Options{GyroOnly: true})
	if err != nil || len(got.samples) != len(rows) {
		t.Fatalf("%d rows: %v", len(got.samples), err)
	}
	for i, s := range got.samples {
		if s.Trigger != 1500*time.Second+time.Duration(i)*time.Millisecond {
			t.Fatalf("row %d is at %v", i, s.Trigger)
		}
	}
}

func TestALateRowIsNoGap(t *testing.T) {
	const rows = 40_000 // in several blocks
	var text strings.Builder
	text.WriteString("t_s,yaw_dps\n")
	for row := range rows {
		lateMs := []float64{0, 0, 0, 0.7, 0, 0, 0, 2.4, 1.6, 0.8, 0}[row%11]
		fmt.Fprintf(&text, "%.6f,1\n", (float64(row)+lateMs)/1000)
	}
	got := mustRead(t, text.String(), table.Options{GyroOnly: true, RateHz: 1000})
	if last := got.samples[rows-2].Seq; last != rows-2 {
		t.Errorf("row %d is frame %d", rows-2, last)
	}
}

func TestJitterIsNoGap(t *testing.T) {
	const rows = 6000
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("t_s,yaw_dps\n")
	for row := range rows {
		fmt.Fprintf(&text, "%.6f,1\n", (float64(row)+0.8*random.Float64())/1000)
	}
	got := mustRead(t, text.String(), table.Options{GyroOnly: true})
	const witnessed = rows - 16
	if seq := got.samples[witnessed].Seq; seq != witnessed || got.layout.RateHz != 1000 {
		t.Errorf("row %d is frame %d, at %v Hz", witnessed, seq, got.layout.RateHz)
	}
}

func TestRateIsFoundThoughMostFramesAreLost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text, last := "t_s,yaw_dps\n0,1\n", 0
	for seq := 1; seq < 3000; seq++ {
		if random.Float64() < 0.35 {
			text, last = text+fmt.Sprintf("%.6f,1\n", (float64(seq)+0.02*random.Float64())/1000), seq
		}
	}
	got := mustRead(t, text, table.Options{GyroOnly: true})
	if seq := got.samples[len(got.samples)-1].Seq; seq != uint64(last) || got.layout.RateHz != 1000 {
		t.Errorf("frame %d is read as %d, at %v Hz", last, seq, got.layout.RateHz)
	}
}

func TestParquetKeepsValuesThatOutgrowItsDictionary(t *testing.T) {
	const rows = 140_000 // in two groups
	path := filepath.Join(t.TempDir(), "walk.parquet")
	schema := table.Schema{Columns: []table.Column{table.Time(), {Name: "yaw_dps", Quantised: true}}}
	err := table.Write(path, schema, func(w *table.Writer) (err error) {
		for row := 0; row < rows && err == nil; row++ {
			err = w.Append([]float64{float64(row) / 1000, math.Sqrt(float64(row%1000) - 1 + float64(row)/rows)})
		}
		return err
	})
	got, readErr := read(path, table.Options{GyroOnly: true})
	if err != nil || readErr != nil || len(got.samples) != rows {
		t.Fatalf("%d rows: %v, %v; %s", len(got.samples), err, readErr, got.damage)
	}
	for row, s := range got.samples {
		want := math.Sqrt(float64(row%1000) - 1 + float64(row)/rows)
		if bad := s.Bad.Has(daq.FirstGyro); bad != math.IsNaN(want) || !bad && s.Values[daq.FirstGyro] != want {
			t.Fatalf("row %d holds %v, not %v", row, s.Values[daq.FirstGyro], want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	s := clean(5000)
	short := s[:9]
	whole := short.each(func(line int, cells []string) []string {
		if line > 0 {
			return slices.Repeat([]string{"1,234"}, len(cells))
		}
		return cells
	})
	for want, c := range map[string]struct {
		text    string
		options table.Options
	}{
		`line 4801: "abc" in column pd04 is not a number`:     {text: s.with(4800, 5, "abc").csv()},
		`line 3: "#DIV/0!" in column t_s is not a number`:     {text: short.with(2, 0, "#DIV/0!").csv()},
		`line 4501: time runs backwards`:                      {text: s.with(4500, 0, "1").csv()},
		`line 4: the time 0.001 s repeats`:                    {text: short.with(3, 0, "0.001").csv()},
		`line 4: it has no time`:                              {text: short.with(3, 0, "").csv()},
		`line 3: it has 66 cells, and the header has 65`:      {text: short.with(2, 5, "1,5").csv()},
		`line 10: it has 2 cells`:                             {text: short.csv() + "1,2\n" + short[1:].csv()},
		`line 2: no column "pd17" among`:                      {text: "Title\n" + short.with(0, 18, "pd71").csv()},
		`line 1: two columns are named gyro_yaw_dps`:          {text: short.with(0, 64, "Gyro_Yaw_dps").csv()},
		`line 2: the comma in "1,234" could mark decimals`:    {text: whole.join(";", "\n")},
		`line 6: "1,5" in column pd00 is not a number in a t`: {text: short.with(5, 1, "1,5").join(";", "\n")},
		`the frame rate is unknown`:                           {text: short.with(0, 0, "time").csv()},
		`a rate of 1e+06 Hz, outside the limits`:              {text: short.csv(), options: table.Options{TimeUnit: "ms"}},
		`given as 500 Hz, and the times show 1000 Hz`:         {text: short.csv(), options: table.Options{RateHz: 500}},
		`3 pixel columns are named, not 61`:                   {text: short.csv(), options: table.Options{PixelColumns: []string{"pd00..pd02"}}},
		`a header and no rows`:                                {text: s[:1].csv()},
		`the file is empty`:                                   {},
		`it is not text`:                                      {text: "PK\x03\x04\x00\x00\nab,cd\n"},
		`a line longer than`:                                  {text: strings.Repeat("x", 1<<20)},
		`the Parquet file is cut off`:                         {text: "PAR1" + short.csv()},
	} {
		path := save(t, "walk.csv", c.text)
		if _, err := read(path, c.options); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("want the file and %q, got %v", want, err)
		}
	}
}

func TestDamagedTextIsSalvaged(t *testing.T) {
	for _, rows := range []int{40, 3000} {
		text := []byte(clean(rows).csv())
		clear(text[len(text)/4 : len(text)/2])
		got := mustRead(t, string(text[:len(text)-100]), table.Options{})
		for _, sample := range got.samples {
			if sample != cleanSample(int(sample.Seq)) {
				t.Fatalf("frame %d is wrong", sample.Seq)
			}
		}
		if n := len(got.samples); n < rows*3/4-4 || got.samples[n-1].Seq != uint64(rows-2) {
			t.Errorf("%d of %d rows came back", n, rows)
		}
		if !strings.Contains(got.damage, "zero bytes") || !strings.Contains(got.damage, "ends in the middle") {
			t.Errorf("damage: %s", got.damage)
		}
	}
}

// writeClean writes the clean table, with one empty cell in each row.
func writeClean(t *testing.T, name string, rows int) string {
	schema := table.Schema{Columns: []table.Column{table.Time()}, Simulated: true}
	for channel := range daq.Channels {
		schema.Columns = append(schema.Columns, table.Column{Name: table.ChannelColumn(channel), Decimals: 4 * (channel % 2), Quantised: channel%3 > 0})
	}
	path := filepath.Join(t.TempDir(), name)
	err := table.Write(path, schema, func(w *table.Writer) (err error) {
		for row := 0; row < rows && err == nil; row++ {
			s := cleanSample(row)
			s.Values[row%daq.Channels] = math.NaN()
			err = w.Append(append([]float64{s.Trigger.Seconds() + 1e-7}, s.Values[:]...))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func checkClean(t *testing.T, path string) content {
	got, err := read(path, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, sample := range got.samples {
		row := int(sample.Trigger / time.Millisecond)
		want, empty := cleanSample(row), row%daq.Channels
		want.Seq -= uint64(got.samples[0].Trigger / time.Millisecond) // the first row read is frame 0
		if want.Values[empty], want.Bad = 0, 1<<empty; sample != want {
			t.Fatalf("got %v, want %v", sample, want)
		}
	}
	return got
}

func TestWrittenTablesReadBack(t *testing.T) {
	for name, rows := range map[string]int{"walk.csv": 6000, "walk.PARQUET": 1024, "walk.parquet": 2} {
		if got := checkClean(t, writeClean(t, name, rows)); len(got.samples) != rows {
			t.Errorf("%s has %d rows, not %d", name, len(got.samples), rows)
		}
	}
}

func TestDamagedParquetLosesOneRowGroup(t *testing.T) {
	const rows = 132_000
	file, err := os.ReadFile(writeClean(t, "walk.parquet", rows))
	if err != nil {
		t.Fatal(err)
	}
	file[len(file)/3] ^= 4
	got := checkClean(t, save(t, "damaged.parquet", string(file)))
	n := len(got.samples)
	if last := got.samples[n-1]; n == rows || last.Trigger != cleanSample(rows-1).Trigger ||
		last.Seq+1+got.lostAtEnds != rows || !strings.Contains(got.damage, "to 131072") {
		t.Errorf("%d rows came back; damage: %s", n, got.damage)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		clean(3).csv(), "t_s;yaw_dps\r\n0,0;1,5\r\n0,01;\"2\"\r\n", "# t_s yaw_dps\n0 1\n1e-2 nan",
		labVIEWHeader + "Delta_X\t0.01\nX_Value\tyaw_dps\n\t1\nX0\t5\n\t2\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := read(save(t, "fuzz.csv", text), table.Options{GyroOnly: true})
		for i, s := range got.samples {
			if i > 0 && (s.Seq <= got.samples[i-1].Seq || s.Trigger <= got.samples[i-1].Trigger) {
				t.Fatalf("row %d does not follow the one before", i)
			}
			if slices.ContainsFunc(s.Values[:], func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
				t.Fatalf("row %d holds %v", i, s.Values)
			}
		}
	})
}
