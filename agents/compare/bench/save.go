package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/render/plot"
)

// Save writes the table and its plots to a folder.
func (t *Table) Save(folder string) error {
	err := errors.Join(atomicfile.Write(filepath.Join(folder, "results.csv"), t.CSV()), atomicfile.WriteJSON(filepath.Join(folder, "results.json"), t))
	for name, chart := range t.charts() {
		path := filepath.Join(folder, name)
		if chart.Series == nil {
			// An earlier sweep's plot must not pass for this one's.
			err = errors.Join(err, os.RemoveAll(path))
		} else {
			err = errors.Join(err, chart.Save(path))
		}
	}
	return err
}

func (t *Table) charts() map[string]plot.Chart {
	learning := plot.Chart{
		Title: fmt.Sprintf("%s: the mean over training seeds, on %d episodes", t.Title, min(t.Episodes, curveEpisodes)),
		X:     "thousands of training steps", Y: "discounted return",
	}
	for _, r := range t.Rows {
		series := plot.Series{Name: fmt.Sprintf("%s, price %g", r.Agent, r.Price)}
		for _, p := range r.Curve {
			series.Points = append(series.Points, plot.Point{X: float64(p.Steps) / 1000, Y: p.DiscountedReturn})
		}
		if series.Points != nil {
			learning.Series = append(learning.Series, series)
		}
	}
	return map[string]plot.Chart{
		"learning.png": learning,
		"looks.png": {
			Title: t.Title + ": a point for each price", X: "looks in an episode", Y: "task return, with 95% intervals",
			Series: t.byAgent(func(r Row) (float64, agents.Estimate) { return r.Looks.Mean, r.TaskReturn }),
		},
		"prices.png": {
			Title: t.Title, X: "price of a look", Y: "discounted return, with 95% intervals",
			Series: t.byAgent(func(r Row) (float64, agents.Estimate) { return r.Price, r.DiscountedReturn }),
		},
	}
}

func (t *Table) byAgent(point func(Row) (x float64, y agents.Estimate)) (all []plot.Series) {
	for _, r := range t.Rows {
		x, y := point(r)
		if !y.Known() {
			continue
		}
		i := slices.IndexFunc(all, func(s plot.Series) bool { return s.Name == r.Agent })
		if i < 0 {
			i = len(all)
			all = append(all, plot.Series{Name: r.Agent})
		}
		all[i].Points = append(all[i].Points, plot.Point{X: x, Y: y.Mean, Low: y.Low, High: y.High})
	}
	return all
}
