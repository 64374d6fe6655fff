package policyplot

import (
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/render/plot"
)

// mostLines fit a chart's legend.
const mostLines = 14

// IntervalChart plots the interval against the belief. States with the same intervals share a line.
func IntervalChart(table *belief.Intervals) plot.Chart {
	chart := plot.Chart{
		Title: "The interval on seeing each state",
		X:     fmt.Sprintf("chance that the regime is %.30s", dp.Short(table.Regime)),
		Y:     "ticks until the next look",
	}
	var lines [][]dp.Ticks
	for _, row := range table.States {
		if i := slices.IndexFunc(lines, func(line []dp.Ticks) bool { return slices.Equal(line, row.Intervals) }); i >= 0 {
			chart.Series[i].Name += ", " + dp.Short(row.State)
			continue
		}
		series := plot.Series{Name: "state " + dp.Short(row.State)}
		for i, ticks := range row.Intervals {
			if ticks != dp.Never {
				series.Points = append(series.Points, plot.Point{X: table.Chances[i], Y: float64(ticks)})
			}
		}
		if len(series.Points) < len(row.Intervals) {
			chart.Y = "ticks until the next look; no mark if never"
		}
		lines, chart.Series = append(lines, row.Intervals), append(chart.Series, series)
	}
	if len(lines) > mostLines {
		chart.Title += fmt.Sprintf(": the first %d of %d lines", mostLines, len(lines))
		chart.Series = chart.Series[:mostLines]
	}
	return chart
}
