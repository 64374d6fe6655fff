package reproduce

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// reliable is the share of its episodes that a policy must end upright, to be said to balance.
const reliable = 0.9

// Measures describes one trained policy over the same episodes as every other.
type Measures struct {
	TaskReturn float64 `json:"task_return"`
	// Looks counts a noisy look by its accuracy.
	Looks float64 `json:"looks"`
	// Balanced is the share of episodes that end upright, and Upright their mean of the ticks until then.
	// A policy that does not balance has no such mean: its few successes are the easy starts.
	Balanced float64  `json:"balanced"`
	Upright  *float64 `json:"ticks_to_upright"`
	// The mean beta: while it seems upright and elsewhere, and to either side.
	AtTop     float64 `json:"beta_at_top"`
	Elsewhere float64 `json:"beta_elsewhere"`
	Left      float64 `json:"beta_left"`
	Right     float64 `json:"beta_right"`
	// The mean beta before and after it stays up, for a policy that balances.
	Before *float64 `json:"beta_before_upright"`
	After  *float64 `json:"beta_after_upright"`
	// The share of beta's variance that the seen angle explains alone, and the seen speed.
	ByAngle float64 `json:"explained_by_angle"`
	BySpeed float64 `json:"explained_by_speed"`

	totals totals
}

// totals has a value for each episode. balanced is 1 or 0, and where it is 0, upright means nothing.
type totals struct{ taskReturn, looks, balanced, upright []float64 }

func (t *totals) add(e episode) {
	from, balanced := e.upright()
	t.taskReturn = append(t.taskReturn, e.taskReturn())
	t.looks = append(t.looks, e.looks())
	t.upright = append(t.upright, float64(from))
	if balanced {
		t.balanced = append(t.balanced, 1)
	} else {
		t.balanced = append(t.balanced, 0)
	}
}

func (m Measures) balances() bool { return m.Balanced >= reliable }

func meanBeta(ticks []tick, where func(tick) bool) float64 {
	sum, n := 0.0, 0.0
	for _, t := range ticks {
		if where(t) {
			sum += t.beta
			n++
		}
	}
	if n == 0 {
		return 0
	}
	return sum / n
}

// explained is the share of beta's variance that lies between bins of the given width.
func explained(ticks []tick, width float64, by func(tick) float64) float64 {
	bins := map[float64][]float64{}
	all := make([]float64, len(ticks))
	for i, t := range ticks {
		bin := math.Round(by(t) / width)
		bins[bin] = append(bins[bin], t.beta)
		all[i] = t.beta
	}
	within := 0.0
	for _, bin := range slices.Sorted(maps.Keys(bins)) {
		within += stat.PopVariance(bins[bin], nil) * float64(len(bins[bin])) / float64(len(all))
	}
	if total := stat.PopVariance(all, nil); total > 1e-12 {
		return 1 - within/total
	}
	return 0
}

func measure(episodes []episode) (m Measures) {
	var before, after []tick
	for _, e := range episodes {
		m.totals.add(e)
		if from, balanced := e.upright(); balanced {
			before = append(before, e[:from]...)
			after = append(after, e[from:]...)
		}
	}
	m.TaskReturn = stat.Mean(m.totals.taskReturn, nil)
	m.Looks = stat.Mean(m.totals.looks, nil)
	m.Balanced = stat.Mean(m.totals.balanced, nil)
	if m.balances() {
		always := func(tick) bool { return true }
		m.Upright = new(stat.Mean(m.totals.upright, m.totals.balanced))
		m.Before = new(meanBeta(before, always))
		m.After = new(meanBeta(after, always))
	}
	ticks := slices.Concat(episodes...)
	m.AtTop = meanBeta(ticks, func(t tick) bool { return math.Abs(t.seenAngle) < uprightAngle })
	m.Elsewhere = meanBeta(ticks, func(t tick) bool { return math.Abs(t.seenAngle) >= uprightAngle })
	m.Left = meanBeta(ticks, func(t tick) bool { return t.seenAngle >= uprightAngle })
	m.Right = meanBeta(ticks, func(t tick) bool { return t.seenAngle <= -uprightAngle })
	m.ByAngle = explained(ticks, 2*math.Pi/24, func(t tick) float64 { return t.seenAngle })
	m.BySpeed = explained(ticks, 16.0/24, func(t tick) float64 { return t.seenSpeed })
	return m
}
