package agents

import (
	"context"

	"github.com/peekgym/peekgym/gym"
)

// Random is the agent that draws every action evenly.
var Random = Agent{
	Name: "random", Doc: "Draws every action evenly",
	New: func(*gym.Task) (Trainer, error) { return new(random), nil },
}

type random struct{}

func (*random) Train(context.Context, *Run) (Tensors, error) { return nil, nil }

func (*random) Policy(task *gym.Task, _ Tensors) (Policy, error) {
	space := task.Sight.Action
	return func(streams []gym.Stream) Actor {
		return func(actions, _ []float32) {
			for lane := range streams {
				space.Sample(actions[lane*space.Width():][:space.Width()], &streams[lane])
			}
		}
	}, nil
}
