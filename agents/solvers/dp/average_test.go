package dp

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// newEndlessTrial draws a model with no discount. Sure moves make cycles, traps make several classes, and whole rewards make ties.
func newEndlessTrial(t *testing.T, seed uint64, mostStates int) *trial {
	random := rand.New(rand.NewPCG(seed, 12))
	states, actions := 2+random.IntN(mostStates-1), 2
	c := &trial{T: t, random: random, scale: pick(random, scales...), objective: Average, header: tabular.Header{
		States: tabular.Numbered(states), Actions: tabular.Numbered(actions), Starts: tabular.StartIn(0, states),
		Idle: random.IntN(2) - 1, Discount: 1,
	}}
	outcomes, endings, traps, whole := 1+random.IntN(3), pick(random, 0, 0, 0.15), pick(random, 0, 0.4), random.IntN(2) == 0
	for state := range states {
		next := func() int { return random.IntN(states) }
		if state > 0 && random.Float64() < traps {
			next = func() int { return state }
		}
		var byAction [][]tabular.Outcome
		for range actions {
			row := randomRow(random, 1+random.IntN(outcomes), endings, next)
			for i := range row {
				row[i].Probability = (row[i].Probability + 1/float64(len(row))) / 2
				if whole {
					row[i].Reward = math.Round(row[i].Reward)
				}
				row[i].Reward *= c.scale
			}
			byAction = append(byAction, row)
		}
		c.rows = append(c.rows, byAction)
	}
	c.options = gym.Options{
		"sensing": pick(random, "full", "interval", "interval", "interval"), "cost": min(c.scale*pick(random, 0, 0.01, 0.1, 1, 10), 1e12),
		"fee_timing": pick(random, "look", "start"),
	}
	c.scale = max(c.scale, c.options["cost"].(float64))
	return c
}

func eachEndless(t *testing.T, count uint64, mostStates int, check func(c *trial), hardSeeds ...uint64) {
	t.Parallel()
	skipped := uint64(0)
	run := func(seed uint64) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer func() {
				if t.Skipped() {
					skipped++
				}
			}()
			check(newEndlessTrial(t, seed, mostStates))
		})
	}
	for seed := range count {
		run(seed)
	}
	for _, seed := range hardSeeds {
		run(seed)
	}
	require.LessOrEqual(t, skipped, count/50, "too many models were refused")
}

// answered skips an average that is refused because the dearest price is a hundred-millionth of the rewards.
// Where those cancel or come to an end, the fees are all that is left, and lie within their rounding.
func (c *trial) answered(err error) {
	if err != nil && c.objective == Average && c.scale >= 1e20 {
		require.ErrorContains(c, err, "far larger rewards cancel")
		c.Skip(err)
	}
	require.NoError(c, err)
}

// option is a decision in one state, spelt out densely. The last state stands for an ending.
type option struct {
	ticks, reward float64
	next          []float64
}

// denseLimit squares a lazy chain whose steps all last alike (Schweitzer's transformation), until it has settled.
// No entry is a difference, so even a way out of chance 1e-200 keeps its digits, and is taken in the end.
func denseLimit(options []option) (chain *mat.Dense, squarings int) {
	n := len(options) + 1
	chain, squared := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	chain.Set(n-1, n-1, 1)
	for state, o := range options {
		floats.ScaleTo(chain.RawRowView(state), 0.5/o.ticks, o.next)
		chain.RawRowView(state)[state] += 1 - 0.5/o.ticks
	}
	alike := func(x, y float64) bool { return math.Abs(x-y) <= 1e-12*x }
	for ; !slices.EqualFunc(chain.RawMatrix().Data, squared.RawMatrix().Data, alike); squarings++ {
		squared.Mul(chain, chain)
		chain, squared = squared, chain
		for state := range n {
			floats.Scale(1/floats.Sum(chain.RawRowView(state)), chain.RawRowView(state))
		}
	}
	return chain, squarings
}

func denseGains(options []option) []float64 {
	limit, _ := denseLimit(options)
	gains := make([]float64, len(options)+1)
	for state := range gains {
		for next, o := range options {
			gains[state] += limit.At(state, next) * o.reward / o.ticks
		}
	}
	return gains
}

func denseOption(model *tabular.Model, fees gym.Fees, state int, choice Choice) option {
	n := len(model.States)
	follower := int(choice.Controls[0])
	if model.Idle != tabular.NoIdle {
		follower = model.Idle
	}
	if choice.Ticks == Never {
		var holding []option
		for from := range n {
			holding = append(holding, denseOption(model, gym.Fees{Bonus: fees.Bonus}, from, Choice{[]int32{int32(follower)}, 1}))
		}
		first := denseOption(model, fees, state, Choice{choice.Controls, 1})
		return option{1, floats.Dot(first.next, denseGains(holding)), tabular.StartIn(state, n+1)}
	}
	o, action := option{float64(choice.Ticks), -fees.Look, tabular.StartIn(state, n+1)}, int(choice.Controls[0])
	for range choice.Ticks {
		next := make([]float64, n+1)
		next[n] = o.next[n]
		for from, chance := range o.next[:n] {
			for _, outcome := range model.Outcomes(from, action) {
				o.reward += chance * outcome.Probability * (outcome.Reward + fees.Bonus)
				if outcome.Ends {
					outcome.Next = int32(n)
				}
				if chance > 0 {
					// However rare a way out is, it is taken in the end, so it must not underflow.
					next[outcome.Next] += max(chance*outcome.Probability, 1e-250)
				}
			}
		}
		o.next, action = next, follower
	}
	return o
}

func denseOptions(task *gym.Task, policy []Choice) (options []option) {
	for state, choice := range policy {
		if choice.Ticks == 0 {
			choice = Choice{[]int32{0}, 1}
		}
		options = append(options, denseOption(tabular.Of(task.Dynamics), task.Fees, state, choice))
	}
	return options
}

func gainsOf(task *gym.Task, policy []Choice) []float64 {
	return denseGains(denseOptions(task, policy))[:len(policy)]
}

// bruteAverage tries every policy with the given intervals.
func bruteAverage(task *gym.Task, intervals ...Ticks) []float64 {
	model := tabular.Of(task.Dynamics)
	n := len(model.States)
	options := make([][]option, n)
	for state := range options {
		for control := range int32(len(model.Actions)) {
			for _, ticks := range intervals {
				options[state] = append(options[state], denseOption(model, task.Fees, state, Choice{[]int32{control}, ticks}))
			}
		}
	}
	best := filled(n, math.Inf(-1))
	var try func(chosen []option)
	try = func(chosen []option) {
		if len(chosen) == n {
			for state, x := range denseGains(chosen)[:n] {
				best[state] = max(best[state], x)
			}
			return
		}
		for _, o := range options[len(chosen)] {
			try(append(chosen, o))
		}
	}
	try(nil)
	return best
}

func TestAveragesAgreeWithBruteForce(t *testing.T) {
	eachEndless(t, *trials/2, 4, func(c *trial) {
		changes := gym.Options{"max_interval": 3, "pricing": pick(c.random, "fee", "bonus")}
		intervals := []Ticks{1, 2, 3}
		if c.options["sensing"] == "full" {
			intervals = intervals[:1]
		}
		s, task, delta := c.solve(changes), c.task(changes), 1e-9*c.scale
		require.True(c, s.Optimal)
		require.InDeltaSlice(c, bruteAverage(task, intervals...), s.Values, delta)
		require.InDeltaSlice(c, gainsOf(task, s.First()), s.Values, delta)
		var clocks []float64
		for _, period := range intervals {
			clocks = append(clocks, bruteAverage(task, period)[0])
		}
		require.InDelta(c, clocks[0], s.EveryTick.StartValue, delta)
		require.InDelta(c, slices.Max(clocks), s.BestClock.StartValue, delta)
	})
}

func TestNoIntervalBeatsTheAverage(t *testing.T) {
	eachEndless(t, *trials/2, 3, func(c *trial) {
		c.options["sensing"] = "interval"
		s, task, delta := c.solve(nil), c.task(nil), 1e-9*c.scale
		require.True(c, s.Optimal)
		require.InDeltaSlice(c, gainsOf(task, s.First()), s.Values, delta)
		for state, x := range bruteAverage(task, 1, 2, 61, 500, Never) {
			require.LessOrEqual(c, x, s.Values[state]+delta)
		}
		for _, period := range []Ticks{1, 2, 3, 4, 5, 6, 12, 60, Never} {
			require.LessOrEqual(c, bruteAverage(task, period)[0], s.BestClock.StartValue+delta, "period %v", period)
		}
		require.InDelta(c, gainsOf(task, s.BestClock.Schedule[0])[0], s.BestClock.StartValue, delta)

		other := c.mutated(s, 0.5)
		valuation, err := ValueFor(c.Context(), task, other, Average)
		c.answered(err)
		require.InDeltaSlice(c, gainsOf(task, other), floatsOf(valuation.Values), delta)
	}, 515, 975)
}

// A policy of the best gain and bias loses next to nothing at a discount near 1.
func TestTheAverageHasTheBestBias(t *testing.T) {
	eachEndless(t, *trials, 6, func(c *trial) {
		if c.scale > 1e12 {
			c.options["cost"] = 0 // The dearest price would part gains by less than this discount can tell.
		}
		capped, nearOne := gym.Options{"max_interval": 4}, gym.Options{"max_interval": 4, "discount": 1 - 1e-6}
		policy := c.mutated(c.solve(capped), 0)
		c.objective = Discounted
		own, err := Value(c.Context(), c.task(nearOne), policy)
		require.NoError(c, err)
		require.InDeltaSlice(c, c.solve(nearOne).Values, floatsOf(own.Values), 0.01*c.scale)
	})
}

func TestTheAverageObeysTheLaws(t *testing.T) {
	for name, check := range map[string]func(*trial){
		"bound": noPolicyBeatsTheBound, "irrelevance": whatCannotMatterChangesNoValue,
		"cap": aHigherCapNeverLowersAValue, "price": aHigherPriceNeverRaisesAValue,
	} {
		t.Run(name, func(t *testing.T) { eachEndless(t, *trials/5, 6, check) })
	}
}

func TestTheChainsAverage(t *testing.T) {
	options := gym.Options{"sensing": "interval", "cost": 1, "discount": 1}
	s := solve(t, "Chain-v0", options, Defaults())
	require.Equal(t, Average, s.Objective)
	require.InDelta(t, -0.28331, s.StartValue, 1e-5)
	require.Equal(t, []Ticks{11, 7, 4, 2, 11}, column(s, func(d Decision) Ticks { return d.Interval }))
	require.True(t, s.Optimal && !s.DependsOnStart)
	require.Contains(t, s.String(), "the average reward a tick in the long run")

	task, err := envs.Catalog().Task("Chain-v0", options)
	require.NoError(t, err)
	own, err := Value(t.Context(), task, column(s, func(d Decision) Choice { return Choice{d.Controls, d.Interval} }))
	require.NoError(t, err)
	require.Equal(t, Average, own.Objective)
	require.InDelta(t, s.StartValue, own.StartValue, 1e-12)
	clock, err := BestClock(t.Context(), task, Average)
	require.NoError(t, err)
	require.InDelta(t, s.BestClock.StartValue, clock.StartValue, 1e-12)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Solve(ctx, task, Settings{Objective: Average})
	require.ErrorIs(t, err, context.Canceled)
}

func TestAnAverageThatDependsOnTheStart(t *testing.T) {
	const text = `{states: [fork, rich, poor, end], terminal: end, actions: {
		bet: {transitions: {fork: {rich: 0.25, poor: 0.25, end: 0.5}}, rewards: {rich: 4, poor: -1}},
		quit: {transitions: {fork: end}, rewards: {fork: 100, poor: -2}}}}`
	s := solve(t, "Tabular-v0", model(text, nil), Defaults())
	require.InDeltaSlice(t, []float64{0.75, 4, -1, 0}, s.Values, 1e-12)
	require.Contains(t, s.String(), "The average depends on the start")
}

// Waiting 3 ticks in a, to join b's loop, ties with a loop of its own on gain and on one step of bias.
func TestATieIsBrokenByTheBiasThatFollows(t *testing.T) {
	const text = `{states: [a, b], actions: {run: {transitions: {a: b, b: a}, rewards: 1}, rush: {transitions: {a: b, b: a}, rewards: [-2, 2]}}}`
	s := solve(t, "Tabular-v0", model(text, gym.Options{"sensing": "interval", "cost": 1, "fee_timing": "start", "max_interval": 4}), Defaults())
	require.Equal(t, Ticks(4), s.First()[0].Ticks)
}

func TestAveragesThatAreRefused(t *testing.T) {
	_, err := try(t, "ChainInterval-v0", nil, Settings{Objective: Average})
	require.ErrorContains(t, err, "needs discount=1")
	for _, objective := range []string{"auto", Average} {
		_, err = try(t, "Chain-v0", gym.Options{"sensing": "skip", "cost": 1, "discount": 1}, Settings{Objective: objective})
		require.ErrorContains(t, err, "use sensing=interval")
	}
	for name, text := range map[string]string{
		"a rare way up": `{states: [low, high], actions: {
			rest: {rewards: [1, 2]}, climb: {transitions: {low: {low: 1, high: 1e-17}}}}}`,
		"a rare way round": `{states: [low, high], actions: {
			rest: {rewards: [1, 2]}, move: {transitions: {low: {low: 1, high: 1e-17}, high: low}}}}`,
		"rewards that cancel": `{states: 3, actions: {go: {transitions: {0: 1, 1: 2, 2: 0}, rewards: [1e20, 1, -1e20]}}}`,
	} {
		_, err := try(t, "Tabular-v0", model(text, nil), Settings{Objective: Average})
		require.ErrorContains(t, err, "floating point cannot give", name)
	}
}

func TestALargeAverage(t *testing.T) {
	t.Parallel()
	const states = 10_000
	random := rand.New(rand.NewPCG(1, 13))
	header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(2), Starts: tabular.StartIn(0, states), Discount: 1}
	sparse := tabular.New(header, func(int, int) []tabular.Outcome {
		return randomRow(random, 4, 0, func() int { return random.IntN(states) })
	})
	s, err := Solve(t.Context(), taskOf(t, sparse, nil), Defaults())
	require.NoError(t, err)
	require.True(t, s.Optimal && s.Objective == Average)
	near, err := Solve(t.Context(), taskOf(t, sparse, gym.Options{"discount": 0.99999}), Settings{SkipClocks: true})
	require.NoError(t, err)
	require.InDelta(t, 1e-5*near.StartValue, s.StartValue, 1e-4)
	require.Contains(t, s.String(), "10000, of which 10000 decide")
	require.Less(t, len(s.String()), 1000)
}

// The first products of GMRES make good progress on a long random walk, and the rest make none.
func TestTheAverageOfALongWalk(t *testing.T) {
	t.Parallel()
	const length, period = 2000, 8
	options := gym.Options{"length": length, "sensing": "interval", "cost": 1, "discount": 1, "max_interval": period}
	s := solve(t, "Chain-v0", options, Defaults())
	require.True(t, s.Optimal)
	// A walk lasts 2·length·(length - 1) ticks, and ends in a restart.
	require.InEpsilon(t, 1/(2.0*length*(length-1)), float64(s.Expected.Actions[1].Uses), 1e-4)
	require.InEpsilon(t, -1.0/period, s.StartValue, 1e-4)
}

func TestAnAverageOutOfWorkKeepsItsBound(t *testing.T) {
	options := gym.Options{"length": 30, "sensing": "interval", "cost": 1, "discount": 1}
	task, err := envs.Catalog().Task("Chain-v0", options)
	require.NoError(t, err)
	ctx, p := meteredProblem(t, task)
	l, err := p.longRun(ctx)
	require.NoError(t, err)
	l.work = lengtheningWork
	v, err := l.optimum(ctx)
	require.NoError(t, err)
	require.Equal(t, Ticks(firstReach), v.longestInUse())
	best := solve(t, "Chain-v0", options, Settings{SkipClocks: true}).StartValue
	require.Less(t, v.startGain(), best)
	require.GreaterOrEqual(t, v.startGain()+v.unexplored, best)
}

// A part wears through its states one by one, so a cycle lasts 20,000 ticks and GMRES gets nowhere.
func TestALargeAverageThatSettlesSlowly(t *testing.T) {
	t.Parallel()
	const states = 10_000
	header := tabular.Header{States: tabular.Numbered(states), Actions: tabular.Numbered(1), Starts: tabular.StartIn(0, states), Discount: 1}
	ring := tabular.New(header, func(state, _ int) []tabular.Outcome {
		age := float64(state)
		return []tabular.Outcome{{Probability: 0.5, Next: int32(state), Reward: age}, {Probability: 0.5, Next: int32(state+1) % states, Reward: age}}
	})
	s, err := Solve(t.Context(), taskOf(t, ring, gym.Options{"sensing": "interval", "cost": 1, "max_interval": 4}), Defaults())
	require.NoError(t, err)
	require.InEpsilon(t, (states-1)/2.0-0.25, s.StartValue, 1e-9)
	require.InEpsilon(t, 0.25, float64(s.Expected.Looks), 1e-9)
}
