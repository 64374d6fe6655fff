package dp

import (
	"math"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// The objectives.
const (
	// Horizon is the discounted return of so many ticks.
	Horizon = "horizon"
	// Discounted and Total are the return with no time limit, at a discount below 1 and at 1.
	Discounted = "discounted"
	Total      = "total"
	// Average is the reward a tick in the long run. An episode that has ended earns 0.
	Average = "average"
)

const (
	// maxCells bounds states times the longest interval, and maxInterval that interval.
	maxCells, maxInterval = 1 << 24, 1 << 18
	// slight is the share of the discounted weight that may lie beyond a time limit which does not matter.
	slight = 0.001
)

// limit is the longest interval that the solver can try.
func (p *problem) limit() Ticks { return min(p.longest, Ticks(maxCells/p.states), maxInterval) }

// pose sets the problem's cap and horizon, and returns its objective.
func (p *problem) pose(task *gym.Task, settings Settings) (objective string, err error) {
	if task.Given("max_interval") && !settings.AsPlayed || task.Sight.MultiTick && settings.AsPlayed {
		p.longest = min(p.longest, Ticks(task.Rules.MaxInterval))
	}
	if p.longest != Never && p.limit() < p.longest {
		return "", gym.Errorf(TooLarge, "%d states times a max_interval of %d is above the solver's limit of %d",
			p.states, p.longest, maxCells).In("max_interval")
	}
	ticks, decisions := timeLimits(task, settings.AsPlayed || settings.Objective == Horizon)
	objective = settings.Objective
	if isAuto(objective) {
		objective = p.usualObjective(min(ticks, decisions), settings.AsPlayed)
	}
	switch {
	case objective == Discounted && p.discount == 1:
		return "", gym.Errorf(gym.BadOption, "the objective discounted needs a discount below 1").In("objective")
	case objective == Total && p.discount < 1:
		return "", gym.Errorf(gym.BadOption, "the objective total needs discount=1, not %v", p.discount).In("objective")
	case objective == Average && p.discount < 1:
		return "", gym.Errorf(gym.BadOption, "the objective average needs discount=1, not %v", p.discount).In("objective")
	case objective == Average && p.free:
		return "", gym.Errorf(Unsolvable, "no solver is known for the average under sensing=%s; "+
			"use sensing=interval, or set a discount below 1, or max_ticks", task.Rules.Sensing).In("objective")
	case objective != Horizon:
		return objective, nil
	case decisions < ticks:
		return "", gym.Errorf(Unsolvable, "no solver is known for a limit on decisions under sensing=%s; "+
			"limit the ticks with max_ticks, or choose an objective with no time limit",
			task.Rules.Sensing).In("max_decisions")
	case ticks == math.MaxInt:
		return "", gym.Errorf(gym.BadOption, "the objective horizon needs max_ticks above 0").In("max_ticks")
	}
	p.timeLimit = ticks
	// A limit so far off that it changes no digit is left out, since the problem is much easier without it.
	if p.outlasts(ticks, 1e-13*p.smallest/p.largest) {
		p.horizon = Ticks(min(ticks, int(Never-1)))
	}
	return objective, nil
}

// Question is what a call asks of a task.
type Question struct {
	Objective string
	// MaxTicks is set for Horizon. The ticks to plan for are Never unless the limit can change a value.
	MaxTicks int
	Ticks    Ticks
	// Cap is the most ticks between looks.
	Cap Ticks
}

// Pose reads the question as [Solve] would, for another solver.
func Pose(task *gym.Task, model *tabular.Model, timing *gym.Timing, settings Settings) (Question, error) {
	p := problemOf(task, model, timing)
	objective, err := p.pose(task, settings)
	return Question{objective, p.timeLimit, p.horizon, p.longest}, err
}

func isAuto(objective string) bool { return objective == "" || objective == "auto" }

// isInfinite reports whether an error says that some state's total is not finite.
func isInfinite(err error) bool {
	return err != nil && gym.AsError(err, "").Code == Unsolvable && strings.Contains(err.Error(), "is not finite")
}

// ask poses a question, and runs a solver on it. Unless the settings name an objective, a total that is
// not finite gives way to the average.
func ask[T any](p *problem, task *gym.Task, settings Settings, solve func(objective string) (T, error)) (result T, objective string, err error) {
	objective, err = p.pose(task, settings)
	if err != nil {
		return result, "", err
	}
	// The first attempt may leave states out.
	whole := *p
	run := func() (T, error) { return solve(objective) }
	result, err = orReachableOnly(p, task, run)
	if objective != Total || !isAuto(settings.Objective) || !isInfinite(err) {
		return result, objective, err
	}
	if p.free {
		return result, "", gym.Errorf(Unsolvable, "%v; or use sensing=interval, which gives the average a tick", err).In("discount")
	}
	*p, objective = whole, Average
	result, err = orReachableOnly(p, task, run)
	return result, objective, err
}

// timeLimits returns the limits that the caller gave, or all that the task has. math.MaxInt stands for none.
func timeLimits(task *gym.Task, all bool) (ticks, decisions int) {
	ticks, decisions = math.MaxInt, math.MaxInt
	if task.Rules.MaxTicks > 0 && (all || task.Given("max_ticks")) {
		ticks = task.Rules.MaxTicks
	}
	if task.Rules.MaxDecisions > 0 && (all || task.Given("max_decisions")) {
		decisions = task.Rules.MaxDecisions
	}
	if !task.Sight.MultiTick {
		ticks = min(ticks, decisions)
	}
	return ticks, decisions
}

func (p *problem) usualObjective(ticks int, asPlayed bool) string {
	switch {
	case ticks < math.MaxInt && (!asPlayed || p.outlasts(ticks, slight)):
		return Horizon
	case p.discount < 1:
		return Discounted
	default:
		return Total
	}
}

// outlasts reports whether, from some state, a policy might leave more than a share of the discounted weight beyond so many ticks.
func (p *problem) outlasts(ticks int, share float64) bool {
	if math.Pow(p.discount, float64(ticks)) <= share {
		return false
	}
	weights, next := filled(p.states, 1), make([]float64, p.states)
	for tick := range min(ticks, maxCells/p.states) {
		clear(next)
		for _, m := range p.actions {
			for state := range next {
				next[state] = max(next[state], m.expect(state, weights))
			}
		}
		if slices.Max(next)*math.Pow(p.discount, float64(ticks)) <= share {
			return false
		}
		if tick > 0 && slices.Equal(weights, next) {
			break
		}
		weights, next = next, weights
	}
	return true
}
