package reproduce

import (
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/render/plot"
	"github.com/peekgym/peekgym/render/policyplot"
)

// Figures returns the paper's figures by file name, drawn from the first seed's policies.
func (r *PendulumResult) Figures() map[string]plot.Chart {
	const shown = 60
	ticks := slices.Concat(r.Scenarios[noisy].episodes[:shown]...)
	dots := func(style plot.Style, name string, point func(tick) plot.Point) plot.Series {
		series := plot.Series{Name: name, Style: style}
		for _, t := range ticks {
			series.Points = append(series.Points, point(t))
		}
		return series
	}
	polar := func(angle, beta float64) plot.Point {
		return plot.Point{X: -(0.25 + beta) * math.Sin(angle), Y: (0.25 + beta) * math.Cos(angle)}
	}
	var rings []plot.Series
	for _, beta := range []float64{0, 0.5, 1} {
		ring := plot.Series{Style: plot.Guide}
		for k := range 73 {
			ring.Points = append(ring.Points, polar(float64(k)*math.Pi/36, beta))
		}
		rings = append(rings, ring)
	}
	const angle = "seen angle in degrees; 0 is upright"
	return map[string]plot.Chart{
		"figure1.png": {Title: "Figure 1: the noise chosen at each angle", X: angle, Y: "beta", Series: []plot.Series{
			dots(plot.Dots, "", func(t tick) plot.Point { return plot.Point{X: degrees(t.seenAngle), Y: t.beta} }),
		}},
		"figure2.png": {Title: "Figure 2: the noise chosen at each angle and speed", X: angle, Y: "seen speed", Series: []plot.Series{
			dots(plot.Shaded, "beta", func(t tick) plot.Point { return plot.Point{X: degrees(t.seenAngle), Y: t.seenSpeed, Shade: t.beta} }),
		}},
		"figure3.png": {Title: "Figure 3: the noise chosen at each position", X: "upright is at the top; the rings are beta 0, 0.5 and 1", Round: true,
			Series: append(rings, dots(plot.Dots, "", func(t tick) plot.Point { return polar(t.seenAngle, t.beta) }))},
		"figure4.png":         sampling("Figure 4: one episode's looks, with the sample's age", r.Scenarios[aged].episodes, r.Scenarios[free].episodes),
		"figure4-literal.png": sampling("Figure 4: one episode's looks, without the age", r.Scenarios[literal].episodes, r.Scenarios[free].episodes),
	}
}

// Figures returns the answer to the paper's last question. Its own results are tables.
func (h *HansenResult) Figures() map[string]plot.Chart {
	chart := policyplot.IntervalChart(h.Doubt.Intervals)
	chart.Title = "How doubt about the model changes the monitoring interval"
	return map[string]plot.Chart{"doubt.png": chart}
}

func degrees(angle float64) float64 { return angle * 180 / math.Pi }

// sampling draws the first episode that, with free looks, takes about as long to swing up as the paper's did.
func sampling(title string, episodes, free []episode) plot.Chart {
	likeThePaper := slices.IndexFunc(free, func(e episode) bool {
		from, balanced := e.upright()
		return balanced && from >= 40 && from <= 46
	})
	e := episodes[0]
	if likeThePaper >= 0 {
		e = episodes[likeThePaper]
	}
	path := plot.Series{Name: "true angle", Style: plot.Guide}
	looks := plot.Series{Style: plot.Dots}
	misses := plot.Series{Style: plot.Dots}
	for t, now := range e[1:] {
		point := plot.Point{X: float64(t + 1), Y: math.Abs(degrees(now.angle))}
		path.Points = append(path.Points, point)
		if e[t].beta < 0.5 {
			looks.Points = append(looks.Points, point)
		} else {
			// Misses are set a little apart, so that both kinds can be seen while it balances.
			misses.Points = append(misses.Points, plot.Point{X: point.X, Y: -12})
		}
	}
	looks.Name = fmt.Sprintf("%d looks", len(looks.Points))
	misses.Name = fmt.Sprintf("%d misses", len(misses.Points))
	return plot.Chart{Title: title, X: "tick", Y: "degrees from upright", Series: []plot.Series{path, looks, misses}}
}
