package recording

import (
	"math"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording/table"
)

// An export has at least so many decimals. Estimators make choices that can turn on
// a microvolt, and with fewer their answers would stray from those for the recording.
const lightDecimals, rateDecimals = 8, 6

// WriteTable writes a source, which header describes, as a calibrated .csv or .parquet table.
func WriteTable(path string, source pipeline.Source, header *Header) error {
	schema, axes := calibratedSchema(header, source.Calibration())
	return table.Write(path, schema, func(w *table.Writer) error {
		row := make([]float64, len(schema.Columns))
		light, rates := row[1:], row[1+daq.FirstGyro:]
		for o, err := range pipeline.Observations(source) {
			if err != nil {
				return err
			}
			row[0] = o.Trigger.Seconds()
			copy(light, o.Image.Light[:])
			blank(light[:daq.FirstGyro], daq.Mask(o.Image.Bad))
			for i, axis := range axes {
				if rates[i] = o.Gyro.Rates[axis]; !o.Gyro.Valid[axis] {
					rates[i] = math.NaN()
				}
			}
			if err := w.Append(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// calibratedSchema has the time, the pixels, and those of the rig's axes that a gyro measured.
func calibratedSchema(header *Header, set calibration.Set) (schema table.Schema, axes []int) {
	schema = table.Schema{Columns: []table.Column{table.Time()}, Simulated: header.Simulated}
	isTable := header.FromTable && header.Version == 0
	for i := range daq.Channels {
		wired, axis := i, i-daq.FirstGyro
		if axis < 0 && len(set.Photodiodes.Channel) > 0 {
			wired = set.Photodiodes.Channel[i]
		} else if axis >= 0 && set.Gyro.Mounting != nil {
			wired = daq.FirstGyro + int(set.Gyro.Mounting[axis].Channel)
		}
		channel, column := &header.Layout.Channels[wired], table.Column{Name: table.ChannelColumn(i), Quantised: true}
		leastDecimals := lightDecimals
		if axis >= 0 {
			if channel.Absent {
				continue
			}
			axes, leastDecimals = append(axes, axis), rateDecimals
		}
		if !isTable && channel.Scale != 0 { // to a hundredth of a count or finer
			column.Decimals = max(leastDecimals, int(math.Ceil(2-math.Log10(math.Abs(channel.Scale)))))
		}
		schema.Columns = append(schema.Columns, column)
	}
	return schema, axes
}

// blank empties the cells of the bad channels.
func blank(cells []float64, bad daq.Mask) {
	for channel := 0; channel < len(cells) && bad>>channel != 0; channel++ {
		if bad.Has(channel) {
			cells[channel] = math.NaN()
		}
	}
}

// WriteCounts writes a source's raw counts, as wired and with no calibration, as a .csv or .parquet table.
// Its columns have names of their own, so that it cannot be mistaken for light.
func WriteCounts(path string, source FrameSource) error {
	schema := table.Schema{
		Columns:   []table.Column{table.Time(), {Name: "seq", Integer: true}},
		Simulated: source.Header().Simulated,
	}
	for channel := range daq.Channels {
		schema.Columns = append(schema.Columns, table.Column{Name: daq.ChannelName(channel) + "_count", Integer: true})
	}
	return table.Write(path, schema, func(w *table.Writer) error {
		row := make([]float64, len(schema.Columns))
		for f, err := range Frames(source) {
			if err != nil {
				return err
			}
			row[0], row[1] = f.Trigger.Seconds(), float64(f.Seq)
			for channel, count := range &f.Counts {
				row[2+channel] = float64(count)
			}
			blank(row[2:], f.Bad)
			if err := w.Append(row); err != nil {
				return err
			}
		}
		return nil
	})
}
