package dp

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

var trials = flag.Uint64("trials", 300, "random models for each law")

// trial is a random model, and a point of the grid of questions.
type trial struct {
	*testing.T
	random  *rand.Rand
	header  tabular.Header
	rows    [][][]tabular.Outcome
	options gym.Options
	scale   float64
	// objective is empty for the usual one.
	objective string
}

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

var scales = []float64{1e-9, 1e-3, 1, 1, 1e6, 1e20}

func newTrial(t *testing.T, seed uint64) *trial {
	random := rand.New(rand.NewPCG(seed, 11))
	states, actions := 2+random.IntN(5), 2+random.IntN(2)
	c := &trial{T: t, random: random, scale: pick(random, scales...), header: tabular.Header{
		States: tabular.Numbered(states), Actions: tabular.Numbered(actions), Starts: tabular.StartIn(0, states),
		Idle: random.IntN(2) - 1, Discount: pick(random, 0.5, 0.9, 0.99, 0.9999, 1),
	}}
	mixed, endings := random.IntN(2) == 0, pick(random, 0, 0.1)
	for range states {
		var byAction [][]tabular.Outcome
		for range actions {
			row, scale := randomRow(random, 1+random.IntN(3), endings, func() int { return random.IntN(states) }), c.scale
			if mixed && random.IntN(4) == 0 {
				scale = pick(random, scales...)
			}
			for i := range row {
				row[i].Reward *= scale
			}
			if c.header.Discount == 1 {
				row = append(row, tabular.Outcome{Probability: row[0].Probability / 4, Ends: true})
				row[0].Probability *= 0.75
			}
			byAction = append(byAction, row)
		}
		c.rows = append(c.rows, byAction)
	}
	c.options = gym.Options{"sensing": pick(random, "full", "interval", "interval", "plan", "skip"), "cost": min(c.scale*pick(random, 0, 0.01, 0.1, 1, 1e6), 1e12)}
	return c
}

func (c *trial) task(changes gym.Options) *gym.Task {
	return taskOf(c, tabular.New(c.header, func(state, action int) []tabular.Outcome { return c.rows[state][action] }), gym.Merge(c.options, changes))
}

func (c *trial) solve(changes gym.Options) *Solution {
	s, err := Solve(c.Context(), c.task(changes), Settings{Objective: c.objective, Budget: 0.001, SkipUsage: true})
	c.answered(err)
	require.GreaterOrEqual(c, s.UpperBound, s.StartValue)
	return s
}

func (c *trial) atMost(value, bound float64, why string) {
	require.LessOrEqual(c, value, bound+1e-7*max(math.Abs(value), math.Abs(bound))+1e-20*c.scale, "%s: %v", why, c.options)
}

// alike holds each run's value against the other's bound. They are the same unless a search stopped at its budget.
func (c *trial) alike(a, b *Solution, why string) {
	c.atMost(a.StartValue, b.UpperBound, why)
	c.atMost(b.StartValue, a.UpperBound, why)
}

func law(t *testing.T, check func(c *trial)) {
	t.Parallel()
	// The first seeds are of models on which rounding or a flat optimum is hard.
	seeds := []uint64{360, 601, 2225}
	for seed := range *trials {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(newTrial(t, seed)) })
	}
}

func (c *trial) value(policy []Choice, changes gym.Options) float64 {
	valuation, err := ValueFor(c.Context(), c.task(changes), policy, c.objective)
	c.answered(err)
	return valuation.StartValue
}

// mutated returns a solution's policy with some choices drawn at random: short, long, or never looking again.
func (c *trial) mutated(s *Solution, chance float64) []Choice {
	return column(s, func(d Decision) Choice {
		choice := Choice{d.Controls, d.Interval}
		if c.random.Float64() >= chance {
			return choice
		}
		if s.Sensing != "full" {
			choice.Ticks = pick(c.random, 1, 2, 3, 7, 40, 300, Never, min(max(1, d.Interval-1), 1000), min(d.Interval, 1000)+1)
		}
		choice.Controls = []int32{c.random.Int32N(int32(len(c.header.Actions)))}
		for (s.Sensing == "plan" || s.Sensing == "skip") && len(choice.Controls) < min(int(choice.Ticks), 1001) {
			choice.Controls = append(choice.Controls, c.random.Int32N(int32(len(c.header.Actions))))
		}

		return choice
	})
}

func TestNoPolicyBeatsTheBound(t *testing.T) { law(t, noPolicyBeatsTheBound) }

func noPolicyBeatsTheBound(c *trial) {
	limit := pick(c.random, nil, nil, gym.Options{"max_ticks": 1 + c.random.IntN(12)})
	s := c.solve(limit)
	require.True(c, s.Optimal || s.Sensing == "plan" || s.Sensing == "skip", "only a search has a budget")
	if limit == nil {
		own := c.value(c.mutated(s, 0), nil)
		c.atMost(own, s.StartValue, "the value is the policy's own")
		c.atMost(s.StartValue, own, "the value is the policy's own")
	}
	for _, chance := range []float64{0.2, 0.2, 0.2, 0.5, 1, 1} {
		c.atMost(c.value(c.mutated(s, chance), limit), s.UpperBound, "another policy")
	}
	c.atMost(s.BestClock.StartValue, s.StartValue, "the clock")
}

func TestWhatCannotMatterChangesNoValue(t *testing.T) { law(t, whatCannotMatterChangesNoValue) }

func whatCannotMatterChangesNoValue(c *trial) {
	before := c.solve(nil)
	states, actions := len(c.rows), len(c.header.Actions)

	// Under interval with no idle action a dominated control is held, and is still dominated.
	for state, byAction := range c.rows {
		worse := slices.Clone(byAction[0])
		for i := range worse {
			worse[i].Reward -= pick(c.random, scales...)
		}
		c.rows[state] = append(byAction, worse)
	}
	actions++
	c.header.Actions = tabular.Numbered(actions)
	c.alike(before, c.solve(nil), "a dominated action")

	trap := []tabular.Outcome{{Probability: 1, Next: int32(pick(c.random, 0, states)), Reward: pick(c.random, -1e20, -1, 1e-9, 1e20)}}
	c.rows = append(c.rows, slices.Repeat([][]tabular.Outcome{trap}, actions))
	states++
	c.header.States, c.header.Starts = tabular.Numbered(states), tabular.StartIn(0, states)
	c.alike(before, c.solve(nil), "an unreachable state")

	c.shuffle()
	c.alike(before, c.solve(nil), "other names and order")
}

func (c *trial) shuffle() {
	states, actions := c.random.Perm(len(c.rows)), c.random.Perm(len(c.header.Actions))
	rows := make([][][]tabular.Outcome, len(states))
	for state, byAction := range c.rows {
		rows[states[state]] = make([][]tabular.Outcome, len(actions))
		c.header.States[state] = fmt.Sprint("s", c.random.Uint64())
		for action, row := range byAction {
			for _, o := range row {
				o.Next = int32(states[o.Next])
				rows[states[state]][actions[action]] = append(rows[states[state]][actions[action]], o)
			}
		}
	}
	c.rows, c.header.Starts = rows, tabular.StartIn(states[0], len(states))
	if c.header.Idle != tabular.NoIdle {
		c.header.Idle = actions[c.header.Idle]
	}
}

func TestAHigherCapNeverLowersAValue(t *testing.T) { law(t, aHigherCapNeverLowersAValue) }

func aHigherCapNeverLowersAValue(c *trial) {
	lower := c.solve(gym.Options{"max_interval": 1})
	for _, longest := range []any{3, 50, 400, nil} {
		higher := c.solve(gym.Options{"max_interval": longest})
		c.atMost(lower.StartValue, higher.UpperBound, fmt.Sprint("a cap of ", longest))
		c.atMost(lower.BestClock.StartValue, higher.BestClock.StartValue, fmt.Sprint("the clock, with a cap of ", longest))
		lower = higher
	}
}

func TestAHigherPriceNeverRaisesAValue(t *testing.T) { law(t, aHigherPriceNeverRaisesAValue) }

func aHigherPriceNeverRaisesAValue(c *trial) {
	cheaper := c.solve(gym.Options{"cost": 0})
	for _, price := range []float64{1e-6, 0.02, 0.3, 5, 1e9} {
		dearer := c.solve(gym.Options{"cost": min(price*c.scale, 1e12)})
		c.atMost(dearer.StartValue, cheaper.UpperBound, fmt.Sprint("a price of ", price))
		cheaper = dearer
	}
}

// bruteHorizon tries every string that the rules allow, with dense beliefs.
func bruteHorizon(task *gym.Task, longest int) float64 {
	model, rules := tabular.Of(task.Dynamics), task.Rules
	n := len(model.States)
	values := [][]float64{make([]float64, n)}
	var best func(belief []float64, left, ticks, first int) float64
	best = func(belief []float64, left, ticks, first int) float64 {
		value := math.Inf(-1)
		for action := range model.Actions {
			if ticks > 1 && rules.Sensing == "interval" && action != model.Idle && (model.Idle != tabular.NoIdle || action != first) {
				continue
			}
			next, earned, look := make([]float64, n), 0.0, 0.0
			for state, b := range belief {
				if rules.FeeTiming == "look" {
					look -= b * rules.Cost
				} else if ticks == 1 {
					earned -= b * rules.Cost
				}
				for _, o := range model.Outcomes(state, action) {
					earned += b * o.Probability * (o.Reward + bonusOf(rules))
					if !o.Ends {
						next[o.Next] += rules.Discount * b * o.Probability
						look += rules.Discount * b * o.Probability * values[left-1][o.Next]
					}
				}
			}
			value = max(value, earned+look)
			if ticks < longest && left == 1 {
				value = max(value, earned)
			} else if ticks < longest {
				value = max(value, earned+best(next, left-1, ticks+1, action))
			}
		}
		return value
	}
	for left := 1; left <= rules.MaxTicks; left++ {
		values = append(values, make([]float64, n))
		for state := range n {
			values[left][state] = best(tabular.StartIn(state, n), left, 1, 0)
		}
	}
	return values[rules.MaxTicks][0]
}

func TestHorizonsAgreeWithBruteForce(t *testing.T) {
	law(t, func(c *trial) {
		changes, longest := gym.Options{"max_ticks": 1 + c.random.IntN(6)}, 100
		if c.options["sensing"] != "skip" {
			changes["fee_timing"] = pick(c.random, "look", "start")
			if c.random.IntN(2) == 0 {
				longest = 1 + c.random.IntN(4)
				changes["max_interval"] = longest
			}
		}
		if c.options["sensing"] == "full" {
			longest = 1
		}
		s, err := Solve(c.Context(), c.task(changes), Defaults())
		require.NoError(c, err)
		want := bruteHorizon(c.task(changes), longest)
		c.alike(s, &Solution{Summary: Summary{StartValue: want, UpperBound: want}}, "brute force")
		require.True(c, s.Optimal)
		rushed := c.solve(changes)
		c.alike(rushed, s, "a short search")
	})
}
