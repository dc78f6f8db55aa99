// Package offline runs the pipeline over whole walks, for the estimate and fit commands.
package offline

import (
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording/table"
)

// rateDecimals is far finer than any estimate is good to.
const rateDecimals = 4

// column is a column of the table of estimates, and where its values come from.
type column struct {
	table.Column
	value func(*pipeline.Result) float64
}

func columnsOf(kind pipeline.Kind) []column {
	rate := func(axis gyro.Axis) column {
		return column{table.Column{Name: axis.String() + "_dps", Decimals: rateDecimals},
			func(r *pipeline.Result) float64 { return r.Estimates[0].Rates[axis] }}
	}
	sd := func(axis gyro.Axis) column {
		return column{table.Column{Name: axis.String() + "_sd_dps", Decimals: rateDecimals},
			func(r *pipeline.Result) float64 { return r.Estimates[0].SD[axis] }}
	}
	valid := func(name string, axis gyro.Axis) column {
		return column{table.Column{Name: name, Integer: true}, func(r *pipeline.Result) float64 {
			if r.Estimates[0].Valid[axis] {
				return 1
			}
			return 0
		}}
	}

	columns := []column{
		{table.Time(), func(r *pipeline.Result) float64 { return r.Trigger.Seconds() }},
		rate(gyro.Yaw), valid("valid", gyro.Yaw),
	}
	for axis := gyro.Pitch; int(axis) < kind.Axes; axis++ {
		columns = append(columns, rate(axis), valid(axis.String()+"_valid", axis))
	}
	for axis := gyro.Yaw; kind.HasSD && int(axis) < kind.Axes; axis++ {
		columns = append(columns, sd(axis))
	}
	return columns
}

// WriteEstimates writes a table with one estimator's answer for each frame of a source.
func WriteEstimates(path string, source pipeline.Source, simulated bool, kind pipeline.Kind, model *estimate.Model) error {
	columns, schema := columnsOf(kind), table.Schema{Simulated: simulated}
	for _, c := range columns {
		schema.Columns = append(schema.Columns, c.Column)
	}
	processor := pipeline.NewProcessor(source.Layout(), source.Calibration(), model, kind)
	row := make([]float64, len(columns))
	return table.Write(path, schema, func(w *table.Writer) error {
		for sample, err := range pipeline.Samples(source) {
			if err != nil {
				return err
			}
			result := processor.Process(sample)
			for i, c := range columns {
				row[i] = c.value(result)
			}
			if err := w.Append(row); err != nil {
				return err
			}
		}
		return nil
	})
}
