// Package belief solves the tabular tasks in which a look need not show the whole state, or need not come:
// sensors with readings, noise, hidden regimes, lost and rationed looks, and .pomdp files.
// It writes the task as a model for package pomdp, and says what the answer means.
package belief

import (
	"math"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// question is a task, and what is asked of it.
type question struct {
	dp.Question
	*tabular.Partial
	task    *gym.Task
	looking *gym.Looking
	// tables is by control. They are the model's own, unless one regime is trusted.
	tables []tabular.Table
	starts []float64

	// allows, unless nil, says which accuracies may be asked for. A period above 0 allows looks only every so many ticks.
	allows func(asked []float64) bool
	period dp.Ticks
	// deaf ignores the signal.
	deaf bool
}

// Check says why a task has no belief to plan on, if so.
func Check(task *gym.Task) error {
	_, _, err := read(task)
	return err
}

func read(task *gym.Task) (*tabular.Partial, *gym.Looking, error) {
	partial, err := tabular.PartialOf(task)
	if err != nil {
		return nil, nil, gym.Errorf(dp.Unsolvable, "%s %v", task.Title(), err)
	}
	looking, err := task.Looking()
	if err != nil {
		return nil, nil, gym.Errorf(dp.Unsolvable, "the solver cannot answer for %s: %v", task.Title(), err).In(gym.AsError(err, "").Field)
	}
	return partial, looking, nil
}

func pose(task *gym.Task, settings dp.Settings) (*question, error) {
	partial, looking, err := read(task)
	if err != nil {
		return nil, err
	}
	if settings.Search == "unimodal" {
		return nil, gym.Errorf(gym.BadOption, "the search unimodal is for exact looks at the whole state; use the search exhaustive").In("search")
	}
	q := newQuestion(task, partial, looking, dp.Question{})
	if task.Rules.Discount == 1 && settings.Objective == dp.Average {
		return nil, q.undiscounted()
	}
	if q.Question, err = dp.Pose(task, partial.Model, &looking.Timing, settings); err != nil {
		return nil, err
	}
	if task.Rules.Discount == 1 && q.Ticks == dp.Never {
		if q.Objective != dp.Horizon && !settings.AsPlayed || task.Rules.MaxTicks == 0 {
			return nil, q.undiscounted()
		}
		// Episodes end long before the limit, but only it makes the bounds finite.
		q.Objective, q.MaxTicks = dp.Horizon, task.Rules.MaxTicks
		q.Ticks = dp.Ticks(min(q.MaxTicks, math.MaxInt32-1))
	}
	if !task.Sight.MultiTick {
		// Nothing forces a look.
		q.Cap = dp.Never
	}
	return q, nil
}

func newQuestion(task *gym.Task, partial *tabular.Partial, looking *gym.Looking, asked dp.Question) *question {
	q := &question{Question: asked, Partial: partial, task: task, looking: looking, starts: partial.Model.Starts}
	for control := range partial.Model.Actions {
		q.tables = append(q.tables, partial.Model.Table(control))
	}
	return q
}

func (q *question) undiscounted() error {
	return gym.Errorf(dp.Unsolvable, "%s must be planned on beliefs, which needs a discount below 1 or a time limit, "+
		"and its discount is 1; give the option discount, or max_ticks", q.task.Title()).In("discount")
}

// hidesLosses reports whether a lost look passes for one that repeats the last sample.
func (q *question) hidesLosses() bool { return q.looking.Loss > 0 && !q.looking.ShowsArrival }

// sources counts the entries of a reading: one for each gauge, or else for the signal.
func (q *question) sources() int { return max(1, len(q.Gauges)) }

// shown is what an exact look shows of a state.
func (q *question) shown(state int) int { return state % len(q.Shown) }
