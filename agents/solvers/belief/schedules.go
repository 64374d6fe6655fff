package belief

import (
	"cmp"
	"context"
	"slices"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym"
)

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
