package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/render/plot"
)

// Save writes the table and its plots to a folder.
func (t *Table) Save(folder string) error {
	in := func(name string) string { return filepath.Join(folder, name) }
	looks := plot.Chart{Title: t.Task + ": a point for each price", X: "looks in an episode", Y: "task return", Series: t.byAgent(func(r Row) plot.Point {
		return plot.Point{X: r.Looks.Mean, Y: r.TaskReturn.Mean, Low: r.TaskReturn.Low, High: r.TaskReturn.High}
	})}
	prices := plot.Chart{Title: t.Task, X: "price of a look", Y: "net return", Series: t.byAgent(func(r Row) plot.Point {
		return plot.Point{X: r.Price, Y: r.Return.Mean, Low: r.Return.Low, High: r.Return.High}
	})}
	learning := plot.Chart{Title: t.Task + ": the mean over training seeds", X: "thousands of training steps", Y: "net return"}
	for _, r := range t.Rows {
		series := plot.Series{Name: fmt.Sprintf("%s, price %g", r.Agent, r.Price)}
		for _, p := range r.Curve {
			series.Points = append(series.Points, plot.Point{X: float64(p.Steps) / 1000, Y: p.Return})
		}
		if series.Points != nil {
			learning.Series = append(learning.Series, series)
		}
	}
	// With no learner there are no curves, and an earlier sweep's must not pass for this one's.
	curves := os.RemoveAll(in("learning.png"))
	if learning.Series != nil {
		curves = learning.Save(in("learning.png"))
	}
	return errors.Join(atomicfile.Write(in("results.csv"), t.CSV()), atomicfile.WriteJSON(in("results.json"), t),
		looks.Save(in("looks.png")), prices.Save(in("prices.png")), curves)
}

func (t *Table) byAgent(point func(Row) plot.Point) (all []plot.Series) {
	for _, r := range t.Rows {
		i := slices.IndexFunc(all, func(s plot.Series) bool { return s.Name == r.Agent })
		if i < 0 {
			i, all = len(all), append(all, plot.Series{Name: r.Agent})
		}
		all[i].Points = append(all[i].Points, point(r))
	}
	return all
}
