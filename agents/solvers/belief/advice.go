package belief

import (
	"context"
	"math"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym"
)

// mostAdvised bounds the states times the phases for which beliefs can add anything within a budget.
const mostAdvised = 1 << 17

// Adviser helps dp with a task whose looks are exact.
func Adviser(task *gym.Task, progress func(lower, upper float64)) dp.Adviser {
	return func(ctx context.Context, asked dp.Question, budget float64) *dp.Advice {
		partial, looking, err := read(task)
		if err != nil {
			return nil
		}
		states := len(partial.Shown)
		phases := 1.0
		for _, counted := range []dp.Ticks{asked.Ticks, asked.Cap} {
			if counted != dp.Never {
				phases *= float64(counted)
			}
		}
		if float64(states)*max(phases, 64) > mostAdvised {
			return nil
		}
		q := newQuestion(task, partial, looking, asked)
		a, err := q.solve(ctx, newVocabulary(), pomdp.Options{Budget: budget, Enough: telling(progress), Corners: true})
		if err != nil {
			return nil
		}
		advice := &dp.Advice{Bound: a.UpperBound, Strings: dp.Schedule{make(dp.Policy, states)}}
		for q.Ticks != dp.Never && len(advice.Strings) < int(q.Ticks) {
			advice.Strings = append(advice.Strings, make(dp.Policy, states))
		}
		for _, corner := range a.Corners {
			if p := a.phases[corner.Nodes[0].Phase]; p.age == 0 {
				advice.Strings[len(advice.Strings)-1-int(p.tick)][corner.State] = a.spell(corner.Controller)
			}
		}
		return advice
	}
}

// spell writes an opening as a string of controls. One that never looks goes round its cycle until the discount leaves nothing.
func (a *answer) spell(opening *pomdp.Controller) dp.Choice {
	var controls []int32
	longest := min(math.Log(1e-12)/math.Log(a.model.Discount), 1<<12)
	for at := 0; ; at = opening.Nodes[at].Branches[0].Next {
		node := opening.Nodes[at]
		controls = append(controls, int32(a.act(node).control))
		if a.act(node).buys() {
			return dp.Choice{Controls: controls, Ticks: dp.Ticks(len(controls))}
		}
		if len(node.Branches) == 0 || node.Branches[0].Next == at || a.Ticks == dp.Never && float64(len(controls)) > longest {
			break
		}
	}
	if a.Cap != dp.Never && a.Ticks == dp.Never {
		// The episode is sure to end first, so the look is never taken.
		return dp.Choice{Controls: controls, Ticks: dp.Ticks(len(controls))}
	}
	return dp.Choice{Controls: controls, Ticks: dp.Never}
}
