package verbs

import (
	"context"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/footprint"
)

type tablesArguments struct {
	Outcomes bool `json:"outcomes"`
	// Arrays asks for the outcomes as a column for each field, in binary.
	Arrays bool `json:"arrays"`
}

// tables lists, if asked, every outcome as a row of state, action, next state, probability, reward, and 1 if it ends the episode.
func tables(ctx context.Context, task *gym.Task, arguments tablesArguments) (any, error) {
	model, err := tabular.Exact(task.Dynamics)
	if err != nil {
		return nil, gym.Errorf(dp.Unsolvable, "%s %v", task.Title(), err)
	}
	if task.Sight.Readings != nil {
		return nil, gym.Errorf(dp.Unsolvable, "%s has sensors, which the tables would leave out; give sensing=full for the rest", task.Title())
	}
	reply := map[string]any{
		"states": dp.Labels(model.States), "actions": dp.Labels(model.Actions), "start": model.Starts,
		"sensing": task.Rules.Sensing, "discount": task.Rules.Discount, "max_ticks": task.Rules.MaxTicks, "idle": nil, "outcomes": nil,
	}
	if model.Idle != tabular.NoIdle {
		reply["idle"] = model.Idle
	}
	if !arguments.Outcomes {
		return reply, nil
	}
	model.Prepare()
	// The lists take less than the model does, and twice that while they grow.
	if err := gym.ReserveOf(ctx)(3 * footprint.Of(model)); err != nil {
		return nil, err
	}
	if arguments.Arrays {
		return outcomeColumns(model, reply), nil
	}
	var rows [][6]float64
	eachOutcome(model, func(state, action int, o tabular.Outcome) {
		row := [6]float64{float64(state), float64(action), float64(o.Next), o.Probability, o.Reward}
		if o.Ends {
			row[5] = 1
		}
		rows = append(rows, row)
	})
	reply["outcomes"] = rows
	return reply, nil
}

func eachOutcome(model *tabular.Model, visit func(state, action int, o tabular.Outcome)) {
	for state := range model.States {
		for action := range model.Actions {
			for _, o := range model.Outcomes(state, action) {
				visit(state, action, o)
			}
		}
	}
}

func outcomeColumns(model *tabular.Model, reply map[string]any) *wire.Arrays {
	var states, actions, next []int32
	var chances, rewards []float64
	var ends []bool
	eachOutcome(model, func(state, action int, o tabular.Outcome) {
		states = append(states, int32(state))
		actions = append(actions, int32(action))
		next = append(next, o.Next)
		chances = append(chances, o.Probability)
		rewards = append(rewards, o.Reward)
		ends = append(ends, o.Ends)
	})
	arrays := &wire.Arrays{Reply: reply}
	wire.AddArray(arrays, "state", states)
	wire.AddArray(arrays, "action", actions)
	wire.AddArray(arrays, "next", next)
	wire.AddArray(arrays, "probability", chances)
	wire.AddArray(arrays, "reward", rewards)
	wire.AddArray(arrays, "ends", ends)
	wire.AddArray(arrays, "unavailable", model.Unavailable)
	return arrays
}
