package reproduce

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Measures describes one trained policy over the same episodes as every other.
type Measures struct {
	TaskReturn float64 `json:"task_return"`
	// Looks counts a noisy look by its accuracy.
	Looks float64 `json:"looks"`
	// Upright is the mean of the ticks until it stays up, and Balanced the share of episodes that end so.
	Upright  float64 `json:"ticks_to_upright"`
	Balanced float64 `json:"balanced"`
	// The mean beta: while it seems upright and elsewhere, to either side, and before and after it stays up.
	AtTop     float64 `json:"beta_at_top"`
	Elsewhere float64 `json:"beta_elsewhere"`
	Left      float64 `json:"beta_left"`
	Right     float64 `json:"beta_right"`
	Before    float64 `json:"beta_before_upright"`
	After     float64 `json:"beta_after_upright"`
	// The share of beta's variance that the seen angle explains alone, and the seen speed.
	ByAngle float64 `json:"explained_by_angle"`
	BySpeed float64 `json:"explained_by_speed"`
}

func meanBeta(ticks []tick, where func(tick) bool) float64 {
	sum, n := 0.0, 0.0
	for _, t := range ticks {
		if where(t) {
			sum, n = sum+t.beta, n+1
		}
	}
	return sum / max(n, 1)
}

// explained is the share of beta's variance that lies between bins of the given width.
func explained(ticks []tick, width float64, by func(tick) float64) float64 {
	bins, all := map[float64][]float64{}, make([]float64, len(ticks))
	for i, t := range ticks {
		bin := math.Round(by(t) / width)
		bins[bin], all[i] = append(bins[bin], t.beta), t.beta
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
	share := 1 / float64(len(episodes))
	for _, e := range episodes {
		up := e.upright()
		before, after = append(before, e[:up]...), append(after, e[up:]...)
		if m.Upright += share * float64(up); up < len(e) {
			m.Balanced += share
		}
	}
	ticks, always := slices.Concat(before, after), func(tick) bool { return true }
	for _, t := range ticks {
		m.TaskReturn, m.Looks = m.TaskReturn+share*t.reward, m.Looks+share*(1-t.beta)
	}
	m.AtTop = meanBeta(ticks, func(t tick) bool { return math.Abs(t.seenAngle) < uprightAngle })
	m.Elsewhere = meanBeta(ticks, func(t tick) bool { return math.Abs(t.seenAngle) >= uprightAngle })
	m.Left = meanBeta(ticks, func(t tick) bool { return t.seenAngle >= uprightAngle })
	m.Right = meanBeta(ticks, func(t tick) bool { return t.seenAngle <= -uprightAngle })
	m.Before, m.After = meanBeta(before, always), meanBeta(after, always)
	m.ByAngle = explained(ticks, 2*math.Pi/24, func(t tick) float64 { return t.seenAngle })
	m.BySpeed = explained(ticks, 16.0/24, func(t tick) float64 { return t.seenSpeed })
	return m
}

// Claim is something that the paper says, the test that we put it to, and whether each seed passed.
type Claim struct {
	Scenario string `json:"scenario"`
	Says     string `json:"says"`
	Test     string `json:"test"`
	Holds    []bool `json:"holds"`
}

// claim tests a scenario's policy, beside the one that was trained with the same seed and free looks.
type claim struct {
	says, test string
	holds      func(m, free Measures) bool
}

var noiseClaims = []claim{
	{"it takes less noise when upright", "beta there is under half of that elsewhere", func(m, _ Measures) bool { return m.AtTop < m.Elsewhere/2 }},
	{"speed, not angle, decides the noise", "speed explains more of beta's variance", func(m, _ Measures) bool { return m.BySpeed > m.ByAngle }},
	{"it prefers noise on one side", "the sides' mean betas differ by 0.1", func(m, _ Measures) bool { return math.Abs(m.Left-m.Right) > 0.1 }},
}

var skipClaims = []claim{
	{"it balances on half the samples", "at most 101 looks, and 90% end upright", func(m, _ Measures) bool { return m.Looks <= 101 && m.Balanced >= 0.9 }},
	{"misses barely slow the swing-up", "at most 47/43 of the ticks", func(m, free Measures) bool { return m.Upright <= free.Upright*47/43 }},
	{"it misses before and after the goal", "a tenth of the ticks in each", func(m, _ Measures) bool { return min(m.Before, m.After) >= 0.1 }},
}
