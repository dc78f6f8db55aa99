package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ommatid/ommatid/daq"
)

// The names of the columns that are not channels.
const (
	timeName      = "t_s"
	simulatedName = "simulated"
	absentName    = "-"
)

// ChannelColumn returns the name of a channel's column.
func ChannelColumn(channel int) string {
	if channel >= daq.FirstGyro {
		return daq.ChannelName(channel) + "_dps"
	}
	return daq.ChannelName(channel)
}

// A row's slots are the channels, and then these.
const (
	timeSlot = daq.Channels + iota
	simulatedSlot
	unusedSlot // takes the columns that we have no use for
	slots
)

// row is one row of a table, with NaN for an empty cell.
type row struct {
	cells [slots]float64
	// number is the line of a text file or the row of a Parquet file, from 1.
	number int
}

// binding says which of a table's columns fills which slot.
type binding struct {
	names []string // as the file spells them
	keys  []string // as they are compared
	slot  []uint8
}

// key makes "T (s)" the same as "t_s".
func key(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.ToLower(strings.Join(words, "_"))
}

func (b *binding) has(slot int) bool { return slices.Contains(b.slot, uint8(slot)) }

// bind finds the columns that the options ask for. It returns as much as it
// could bind even with an error, to tell a flawed header from a title.
func bind(names []string, options Options) (*binding, error) {
	b := &binding{names: names, slot: slices.Repeat([]uint8{unusedSlot}, len(names))}
	for _, name := range names {
		b.keys = append(b.keys, key(name))
	}
	bindChannels := b.bindChannels
	if options.GyroOnly && len(options.PixelColumns) == 0 && b.find(ChannelColumn(0)) < 0 {
		bindChannels = b.bindMotion
	}
	return b, cmp.Or(
		bindChannels(options),
		b.bindTime(options.TimeColumn),
		b.bindIfPresent(simulatedSlot, simulatedName),
	)
}

func (b *binding) bindChannels(options Options) error {
	return cmp.Or(b.bindPixels(options.PixelColumns), b.bindGyro(options.GyroColumns))
}

func (b *binding) bindMotion(options Options) error {
	err := b.bindGyro(options.GyroColumns)
	for channel := daq.FirstGyro; channel < daq.Channels && len(options.GyroColumns) == 0; channel++ {
		if !b.has(channel) {
			err = cmp.Or(err, b.bindIfPresent(channel, strings.TrimPrefix(ChannelColumn(channel), "gyro_")))
		}
	}
	if err == nil && !b.has(daq.FirstGyro) {
		return fmt.Errorf("no column yaw_dps or gyro_yaw_dps among %s", abridge(b.names))
	}
	return err
}

func (b *binding) bindPixels(given []string) error {
	if len(given) == 0 {
		if err := b.bindList(0, b.expand([]string{"pd00..pd60"})); err != nil {
			return fmt.Errorf("%w; if the photodiodes go by other names, give them with --pixel-columns", err)
		}
		return nil
	}
	names := b.expand(given)
	if err := b.bindList(0, names[:min(len(names), daq.FirstGyro)]); err != nil {
		return err
	}
	if len(names) != daq.FirstGyro {
		return fmt.Errorf("%d pixel columns are named, not %d; write %s for a pixel that is absent", len(names), daq.FirstGyro, absentName)
	}
	return nil
}

func (b *binding) bindGyro(given []string) error {
	if names := b.expand(given); len(names) > daq.Channels-daq.FirstGyro {
		return Options{GyroColumns: names}.Validate()
	} else if len(names) > 0 {
		return b.bindList(daq.FirstGyro, names)
	}
	for channel := daq.FirstGyro; channel < daq.Channels; channel++ {
		if err := b.bindIfPresent(channel, ChannelColumn(channel)); err != nil {
			return err
		}
	}
	return nil
}

func (b *binding) bindTime(given string) error {
	if given == "" {
		return b.bindIfPresent(timeSlot, timeName)
	}
	return b.bindList(timeSlot, []string{given})
}

func (b *binding) bindIfPresent(slot int, name string) error {
	if b.find(name) < 0 {
		return nil
	}
	return b.bindList(slot, []string{name})
}

// bindList binds the named columns to the slots from first on.
func (b *binding) bindList(first int, names []string) error {
	var missing []string
	var clash error
	for i, name := range names {
		switch column := b.find(name); {
		case name == absentName:
		case column < 0:
			missing = append(missing, name)
		case !isPosition(name) && slices.Contains(b.keys[column+1:], key(name)):
			clash = fmt.Errorf("two columns are named %s", name)
		case b.slot[column] != unusedSlot:
			clash = fmt.Errorf("the column %s is given for two purposes", name)
		default:
			b.slot[column] = uint8(first + i)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("no column %s among %s", abridge(missing), abridge(b.names))
	}
	return clash
}

// find returns the index of a column, or -1.
func (b *binding) find(name string) int {
	if !isPosition(name) {
		return slices.Index(b.keys, key(name))
	}
	if position, err := strconv.Atoi(name[1:]); err == nil && position >= 1 && position <= len(b.keys) {
		return position - 1
	}
	return -1
}

func isPosition(name string) bool { return strings.HasPrefix(name, "#") }

// expand spells out ranges. One such as ai0..ai60 counts, wherever those
// columns stand; any other takes the columns between its ends.
func (b *binding) expand(list []string) (names []string) {
	for _, item := range list {
		first, last, _ := strings.Cut(strings.TrimSpace(item), "..")
		stem, from, width := splitNumber(first)
		lastStem, to, _ := splitNumber(last)
		switch {
		case width > 0 && key(stem) == key(lastStem) && from <= to && to-from < 1000:
			for n := from; n <= to; n++ {
				names = append(names, fmt.Sprintf("%s%0*d", stem, width, n))
			}
		case last != "" && b.find(first) >= 0 && b.find(first) <= b.find(last):
			for column := b.find(first); column <= b.find(last); column++ {
				names = append(names, "#"+strconv.Itoa(column+1))
			}
		default:
			names = append(names, strings.TrimSpace(item))
		}
	}
	return names
}

// splitNumber splits "pd07" into "pd", 7 and a width of 2.
func splitNumber(name string) (stem string, number, width int) {
	stem = strings.TrimRight(name, "0123456789")
	number, err := strconv.Atoi(name[len(stem):])
	if err != nil {
		return name, -1, 0
	}
	return stem, number, len(name) - len(stem)
}

// abridge lists a few names for a message.
func abridge(names []string) string {
	const most = 5
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.30q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
