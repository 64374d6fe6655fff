package cli

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// writeTrace plays an evaluation's episodes again in this process, where they can be filmed, a few at a time.
func (p *player) writeTrace(ctx context.Context, w io.Writer, count int, seed uint64) error {
	// An evaluation of so few has one batch.
	const lanes = 32
	table := csv.NewWriter(w)
	for first := 0; first < count; first += lanes {
		var trace *gym.Trace
		filmed := agents.Source{Task: p.Task, Open: func(batch gym.Batch) (gym.Env, error) {
			engine, err := p.Task.New(batch)
			if err != nil {
				return nil, err
			}
			trace = gym.NewTrace(p.Task, batch.Lanes)
			engine.Film(batch.Lanes, trace.Add)
			return engine, nil
		}}
		if _, err := agents.Evaluate(ctx, filmed, p.policy, min(lanes, count-first), seed+uint64(first)); err != nil {
			return err
		}
		columns := trace.Columns(first)
		if first == 0 {
			_ = table.Write(headings(columns))
		}
		for row := range columns[0].Values {
			_ = table.Write(cells(columns, row))
		}
		table.Flush()
		if err := table.Error(); err != nil {
			return err
		}
	}
	return nil
}

// headings begin with a column's own name, so no sensor's or variable's name can pass for a formula.
func headings(columns []gym.TraceColumn) (all []string) {
	for _, column := range columns {
		if column.Fields == nil {
			all = append(all, column.Name)
		}
		for _, field := range column.Fields {
			all = append(all, column.Name+"."+field)
		}
	}
	return all
}

func cells(columns []gym.TraceColumn, row int) (all []string) {
	for _, column := range columns {
		width := max(len(column.Fields), 1)
		for _, x := range column.Values[row*width:][:width] {
			switch column.Dtype {
			case "float64":
				all = append(all, strconv.FormatFloat(x, 'g', -1, 64))
			case "float32":
				all = append(all, strconv.FormatFloat(x, 'g', -1, 32))
			default:
				all = append(all, strconv.FormatInt(int64(x), 10))
			}
		}
	}
	return all
}
