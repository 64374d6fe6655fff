package dp

import (
	"cmp"
	"context"
	"math"

	"github.com/peekgym/peekgym/gym"
)

// Settings say what to maximise, and how to search.
type Settings struct {
	Objective string  `json:"objective" doc:"what to maximise; auto is horizon where a time limit applies, and average where the total is not finite" oneof:"auto horizon discounted total average"`
	Search    string  `json:"search" doc:"under interval: try every interval, or stop at the first decline as the 1993 paper does" oneof:"exhaustive unimodal"`
	Budget    float64 `json:"budget" doc:"the work to spend on a search of strings or of beliefs, in seconds of a two-core machine" above:"0" max:"86400"`
	// AsPlayed asks about the environment as it is played: capped by max_interval under interval and plan, and with
	// its time limit if that matters. Otherwise only the limits that the task's builder gave apply.
	AsPlayed bool `json:"-"`
	// SkipClocks leaves out the comparison with fixed periods, and the expected uses. SkipUsage leaves out only those.
	SkipClocks bool `json:"-"`
	SkipUsage  bool `json:"-"`
	// Progress, unless nil, is told the bounds of a search on beliefs as they close.
	Progress func(lower, upper float64) `json:"-"`
	// Adviser may be nil.
	Adviser Adviser `json:"-"`
}

// Defaults returns the usual settings.
func Defaults() Settings { return Settings{Objective: "auto", Search: "exhaustive", Budget: 1.6} }

// answer is what a solver found.
type answer struct {
	schedule Schedule
	values   []float64
	// No policy's start value exceeds bound. The policy's own may be out by doubt.
	bound, doubt float64
	// nearlyMeets means that a search on beliefs brought the bound as near as it goes.
	nearlyMeets          bool
	everyTick, bestClock *Clock
	// lastPeriod is 0 unless longer periods might beat the best clock.
	lastPeriod Ticks
}

// Solve finds the best policy for a tabular task.
func Solve(ctx context.Context, task *gym.Task, settings Settings) (*Solution, error) {
	return solveThen(ctx, task, settings, func(ctx context.Context, p *problem, s *Solution) error {
		if !settings.SkipClocks && !settings.SkipUsage {
			s.Expected = p.usage(ctx, s.Objective, s.Schedule, task.Fees.AtStart)
		}
		return nil
	})
}

// solveThen is Solve, with a last step that can read the problem.
func solveThen(ctx context.Context, task *gym.Task, settings Settings, then func(context.Context, *problem, *Solution) error) (*Solution, error) {
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	p.adviser = settings.Adviser
	ctx, stop := p.metered(ctx)
	defer stop(nil)
	a, objective, err := ask(p, task, settings, func(objective string) (*answer, error) {
		switch {
		case settings.Search == "unimodal" && p.blind && !p.free && (objective == Average || objective == Horizon):
			return nil, gym.Errorf(gym.BadOption, "the search unimodal is for a return with no time limit, "+
				"not for the objective %s; use the search exhaustive", objective).In("search")
		case objective == Average:
			return p.answerAverage(ctx, settings)
		case p.longest != Never && p.mayNeverLook:
			return p.answerUnforced(ctx, settings)
		}
		return p.answer(ctx, settings)
	})
	if err != nil {
		return nil, err
	}
	s := p.describe(task, objective, a)
	err = then(ctx, p, s)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return s, nil
}

// answerUnforced keeps to the cap, but bounds every policy: the environment would let one go longer without a look.
func (p *problem) answerUnforced(ctx context.Context, settings Settings) (*answer, error) {
	capped, err := p.answer(ctx, settings)
	if err != nil {
		return nil, err
	}
	settings.SkipClocks = true
	uncapped, err := p.capped(Never).answer(ctx, settings)
	if err != nil {
		return nil, err
	}
	capped.bound = uncapped.bound
	return capped, nil
}

func (p problem) capped(longest Ticks) *problem {
	p.longest = longest
	return &p
}

func (p *problem) answer(ctx context.Context, settings Settings) (a *answer, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if p.rewards.fee() == 0 {
		p = p.withFreeLooks()
	}
	if p.horizon == Never {
		a, err = p.answerEndless(ctx, settings)
	} else {
		a, err = p.answerHorizon(ctx, settings)
	}
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return a, p.checkClock(a)
}

func (p *problem) answerEndless(ctx context.Context, settings Settings) (*answer, error) {
	if a := p.answerQuickly(ctx); a != nil {
		return a, nil
	}
	v, err := p.optimum(ctx, false)
	if err != nil {
		return nil, err
	}
	unexplored := v.unexplored
	a := &answer{schedule: Schedule{v.policy()}, values: v.values}
	if a.doubt, err = v.verify(ctx); err != nil {
		return nil, err
	}
	a.bound = p.startValue(a.values)
	if !settings.SkipClocks {
		a.everyTick, a.bestClock = p.clocks(ctx, v)
	}
	switch {
	case p.free:
		return a, p.planEndless(ctx, a, v, settings.Budget)
	case unexplored > 0:
		err = p.boundUnexplored(ctx, a, unexplored)
	}
	if settings.Search == "unimodal" && err == nil {
		// The paper assumes that its search misses nothing. The bound does not.
		v, err = p.optimum(ctx, true)
		if err == nil {
			a.schedule, a.values = Schedule{v.policy()}, v.values
		}
	}
	return a, err
}

// boundUnexplored raises the bound by what intervals beyond the solver's limit might gain, each time that one is chosen.
func (p *problem) boundUnexplored(ctx context.Context, a *answer, gain float64) error {
	ceiling, err := p.freeLooks(ctx)
	if err == nil {
		a.bound = min(a.bound+gain/(1-math.Pow(p.discount, float64(p.limit()))), p.startValue(p.best(ceiling)))
	}
	return err
}

func (p *problem) planEndless(ctx context.Context, a *answer, start *intervals, budget float64) (err error) {
	n := p.crew(budget).planner(start)
	if err := n.climb(ctx, firstShare); err != nil {
		return err
	}
	advice := noAdvice
	if !n.proved() {
		advice = p.seekAdvice(ctx, budget)
		if err := n.adopt(ctx, advice); err != nil {
			return err
		}
	}
	if !advice.closes(p.startValue(n.values)) {
		if err := n.climb(ctx, 0.8); err != nil {
			return err
		}
	}
	if a.doubt, err = n.check(ctx, n.values, make([]float64, p.states)); err != nil {
		return err
	}
	a.schedule, a.values, a.bound = Schedule{n.policy}, n.values, p.startValue(n.values)
	if n.proved() {
		return nil
	}
	value := a.bound
	if a.bound = advice.Bound; !advice.closes(value) {
		a.bound, err = n.upperBound(ctx)
		a.bound = min(a.bound, advice.Bound)
	}
	a.nearlyMeets = advice.closes(value)
	return err
}

func (p *problem) answerHorizon(ctx context.Context, settings Settings) (*answer, error) {
	if p.limitIsFar() {
		if a := p.answerFar(ctx, settings); a != nil {
			return a, nil
		}
	}
	t, err := p.induct(ctx)
	if err != nil {
		return nil, err
	}
	a := &answer{bound: p.startValue(t.first()), doubt: p.floor()}
	if p.free {
		t, a.bound, a.nearlyMeets = p.crew(settings.Budget).planHorizon(ctx, t, settings.Budget)
	}
	a.schedule, a.values = t.schedule, t.first()
	if !settings.SkipClocks {
		a.everyTick, a.bestClock = p.horizonClocks(ctx)
	}
	return a, p.checkTimetable(ctx, t)
}

// BestClock returns the best fixed period for the environment as it is played. The objective may be empty.
func BestClock(ctx context.Context, task *gym.Task, objective string) (*Clock, error) {
	p, err := newProblem(task)
	if err != nil {
		return nil, err
	}
	ctx, stop := p.metered(ctx)
	defer stop(nil)
	a, _, err := ask(p, task, Settings{Objective: objective, AsPlayed: true}, func(objective string) (*answer, error) {
		if objective == Average {
			return p.answerAverage(ctx, Settings{})
		}
		fixed := *p
		fixed.free = false
		return fixed.answer(ctx, Settings{})
	})
	switch {
	case err != nil:
		return nil, err
	case a.bestClock != nil:
		return a.bestClock, nil
	}
	return nil, gym.Errorf(Unsolvable, "no fixed period has finite values; set a discount below 1, or the objective average")
}
