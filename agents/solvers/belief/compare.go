package belief

import (
	"cmp"
	"context"
	"slices"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// SensorWorth is what a sensor adds, net of its fees.
type SensorWorth struct {
	Name string `json:"name"`
	// Without is the value of the best policy found that never buys it, and Worth what the solution has over that.
	Without float64 `json:"without"`
	Worth   float64 `json:"worth"`
	// The true worth lies between Least and Most.
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
}

// Trust is what comes of planning as if one regime always held.
type Trust struct {
	Name       string  `json:"name"`
	StartValue float64 `json:"start_value"`
	Loss       float64 `json:"loss"`
}

// mostCompared bounds the sensors, and the regimes, that each get a solve of their own.
const mostCompared = 8

// comparer solves narrower questions, with what is left of the budget. One that cannot be answered is left out.
type comparer struct {
	*question
	ctx     context.Context
	reserve *reusable
	left    float64
	// best is the best of their answers.
	best *answer
}

func (q *question) shareToCompare() float64 {
	if q.Signal != nil {
		return 0.03
	}
	return 0.35
}

func (c *comparer) try(q question, words *vocabulary, share float64, options pomdp.Options) *answer {
	if c.ctx.Err() != nil || c.left <= 0 {
		return nil
	}
	options.Budget = share * c.left
	a, err := q.solve(c.reserve.anew(c.ctx), words, options)
	if err != nil || a.Stopped == pomdp.Interrupted {
		return nil
	}
	c.left -= a.Spent
	return a
}

// narrower is try for a question whose policies the whole one allows too.
func (c *comparer) narrower(q question, share float64, options pomdp.Options) *answer {
	a := c.try(q, newVocabulary(), share, options)
	if a != nil && (c.best == nil || a.Value > c.best.Value) {
		c.best = a
	}
	return a
}

// roughly ends a search once its bounds agree in the digits that a comparison shows.
func roughly(lower, upper float64) bool { return upper-lower <= 1e-5*max(lower, -lower) }

func (c *comparer) compare(s *Solution, whole *answer) {
	if c.Signal != nil {
		deaf := *c.question
		deaf.deaf = true
		if a := c.narrower(deaf, min(1, c.shareToCompare()*(c.left+whole.Spent)/c.left), pomdp.Options{Enough: roughly}); a != nil {
			s.Unseeing = &a.Value
		}
	} else {
		c.compareRegimes(s)
		c.compareSensors(s, whole)
		c.compareClocks(s)
	}
	if c.best != nil && c.best.Value > s.StartValue && !s.Optimal {
		// The narrower search was the luckier.
		s.adopt(c.best)
		s.Graph, s.Intervals, s.Expected = c.best.graph(), nil, nil
	}
	for i := range s.Regimes {
		s.Regimes[i].Loss = s.StartValue - s.Regimes[i].StartValue
	}
	for i := range s.Sensors {
		s.Sensors[i].Worth = max(0, s.StartValue-s.Sensors[i].Without)
	}
}

func (c *comparer) compareSensors(s *Solution, whole *answer) {
	if !c.task.Sight.Named() || len(c.Gauges) > mostCompared {
		return
	}
	for i, gauge := range c.Gauges {
		without := *c.question
		without.allows = func(asked []float64) bool { return asked[i] == 0 }
		if a := c.narrower(without, 0.6/float64(len(c.Gauges)-i+1), pomdp.Options{Enough: roughly}); a != nil {
			s.Sensors = append(s.Sensors, SensorWorth{
				Name: gauge.Name, Without: a.Value, Least: max(0, whole.Value-a.UpperBound), Most: max(0, whole.UpperBound-a.Value),
			})
		}
	}
}

func (c *comparer) compareRegimes(s *Solution) {
	if len(c.Regimes) < 2 {
		return
	}
	words := newVocabulary()
	truth, err := c.translate(words)
	if err != nil {
		return
	}
	for regime, name := range c.Regimes[:min(len(c.Regimes), mostCompared)] {
		trusting := c.trusting(regime)
		a := c.try(trusting, words, 0.15, pomdp.Options{Probes: trusting.eachState()})
		if a == nil {
			return
		}
		if value, err := pomdp.Value(c.reserve.anew(c.ctx), &truth.model, a.Controller); err == nil {
			s.Regimes = append(s.Regimes, Trust{Name: name, StartValue: value})
		}
	}
}

// trusting is the question as one who believes in a regime would put it. Its states are those that are shown.
func (q question) trusting(regime int) question {
	// What only another regime can do keeps a trace of a chance, so that the policy has an answer to it.
	const doubt = 1e-10
	shown := len(q.Shown)
	starts, tables := make([]float64, shown), make([]tabular.Table, len(q.tables))
	for state, chance := range q.starts {
		starts[q.shown(state)] += chance
	}
	for control, whole := range q.tables {
		t := tabular.Table{First: []int32{0}, Reward: whole.Reward[regime*shown:][:shown]}
		for state := range shown {
			for other := range q.Regimes {
				weight, row := doubt, other*shown+state
				if other == regime {
					weight = 1 - doubt*float64(len(q.Regimes)-1)
				}
				for k := whole.First[row]; k < whole.First[row+1]; k++ {
					t.Next = append(t.Next, int32(q.shown(int(whole.Next[k]))))
					t.Chance = append(t.Chance, weight*whole.Chance[k])
					t.Ends = append(t.Ends, whole.Ends != nil && whole.Ends[k])
				}
			}
			t.First = append(t.First, int32(len(t.Next)))
		}
		tables[control] = t
	}
	q.starts, q.tables = starts, tables
	return q
}

func (q *question) eachState() (probes []pomdp.Probe) {
	if !q.SeenAtReset || q.hidesLosses() || len(q.starts) > mostTabled {
		return nil
	}
	for state := range int32(len(q.starts)) {
		probes = append(probes, pomdp.Probe{States: []int32{state}, Masses: []float64{1}})
	}
	return probes
}

// schedule is a fixed way to look.
type schedule struct {
	asked  []float64
	period dp.Ticks
	*answer
}

func (c *comparer) compareClocks(s *Solution) {
	if !c.looking.Blind {
		return
	}
	best, never := c.bestSchedule()
	if never != nil {
		s.Unseeing = &never.Value
	}
	if best.answer == nil {
		return
	}
	s.BestClock = &dp.Clock{Period: best.period, StartValue: best.Value, Sampled: true}
	for i, asked := range best.asked {
		if asked > 0 && c.task.Sight.Named() {
			s.Schedule = append(s.Schedule, c.Gauges[i].Name)
		}
	}
}

// bestSchedule tries each sensor alone and all together, at periods that rise until they have twice done worse, and then beside the best.
func (c *comparer) bestSchedule() (best schedule, never *answer) {
	all := slices.Repeat([]float64{1}, len(c.Gauges))
	sets := [][]float64{all}
	for i := 0; i < len(all) && len(all) > 1; i++ {
		sets = append(sets, make([]float64, len(all)))
		sets[i+1][i] = 1
	}
	if c.Cap == dp.Never {
		best = c.trySchedule(all, dp.Never, 0.05, schedule{})
		best.asked, never = nil, best.answer
	}
	for i, asked := range sets {
		own := c.bestPeriod(asked, 0.08/float64(len(sets)-i))
		if own.answer != nil && (best.answer == nil || own.Value > best.Value) {
			best = own
		}
	}
	return best, never
}

func (c *comparer) bestPeriod(asked []float64, share float64) (best schedule) {
	const longest = 512
	tried := map[dp.Ticks]bool{}
	improves := func(period dp.Ticks) bool {
		if tried[period] || period < 1 || period > min(c.Cap, c.Ticks, longest) {
			return false
		}
		tried[period] = true
		best = c.trySchedule(asked, period, share, best)
		return best.period == period
	}
	for period, declines := dp.Ticks(1), 0; declines < 2; period += (period + 1) / 2 {
		declines++
		if improves(period) {
			declines = 0
		}
	}
	for stride := (best.period + 3) / 4; stride > 0; {
		if !improves(best.period+stride) && !improves(best.period-stride) {
			stride /= 2
		}
	}
	return best
}

// trySchedule returns the better of a schedule and a rival.
func (c *comparer) trySchedule(asked []float64, period dp.Ticks, share float64, rival schedule) schedule {
	fixed := *c.question
	fixed.period = period
	fixed.allows = func(offered []float64) bool { return slices.Equal(offered, asked) }
	loses := func(lower, upper float64) bool {
		return roughly(lower, upper) || rival.answer != nil && upper < rival.Value
	}
	if a := c.narrower(fixed, share, pomdp.Options{Enough: loses}); a != nil && (rival.answer == nil || a.Value > rival.Value) {
		return schedule{asked, period, a}
	}
	return rival
}

// BestClock returns the policy of the best fixed schedule found for the environment as it is played.
func BestClock(ctx context.Context, task *gym.Task, settings dp.Settings) (*Policy, error) {
	q, err := pose(task, settings)
	if err != nil {
		return nil, err
	}
	c := comparer{question: q, ctx: ctx, reserve: &reusable{reserve: gym.ReserveOf(ctx)}, left: settings.Budget}
	var best schedule
	if q.looking.Blind {
		best, _ = c.bestSchedule()
	}
	if best.answer == nil {
		// There is only one schedule, or else this says why none could be solved.
		best.answer, err = q.solve(c.reserve.anew(ctx), newVocabulary(), pomdp.Options{Budget: settings.Budget})
	}
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return best.policy(), nil
}
