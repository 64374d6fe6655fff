// Package measure holds the tabular agents that decide on every tick whether to look:
// AMRL-Q (Bellinger et al. 2021), and act-then-measure with and without a known
// model (Krale, Simao and Jansen 2023).
//
// Here the look is chosen with the control. The published loops choose it after
// seeing the tick's reward and whether the episode has ended.
package measure

import (
	"context"
	"errors"
	"math"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// unseen is the state after a tick with no look.
const unseen = -1

// player follows one episode.
type player interface {
	// see reports the state, or unseen. It is first called with the start state.
	see(state int)
	act() (control int, look bool)
}

// learner is a player that also gets each tick's outcome, before it sees the next state.
type learner interface {
	player
	// begin takes the place of see for a start state.
	begin(state int)
	learn(outcome gym.Outcome, next int, terminated bool)
	tensors(ctx context.Context) agents.Tensors
	// parts points to what it has learnt and where it believes that it is, for a checkpoint.
	parts() []any
}

// Length says how long to learn.
type Length struct {
	Episodes int `json:"episodes" doc:"episodes to learn from; the published results are for 1000" min:"1"`
	Steps    int `json:"steps" doc:"if above 0, decisions to learn from, in place of episodes" min:"0"`
}

func (l Length) share(steps, episodes int) float64 {
	if l.Steps > 0 {
		return float64(steps) / float64(l.Steps)
	}
	return float64(episodes) / float64(l.Episodes)
}

func encode(action []float32, control int, look bool) {
	action[0], action[1] = float32(control), 0
	if look {
		action[1] = 1
	}
}

func (l Length) train(ctx context.Context, run *agents.Run, agent learner) (agents.Tensors, error) {
	if l.Steps == 0 {
		if err := agents.CheckEvaluation(run.Task, 1, 0); err != nil {
			return nil, errors.New("with max_ticks=0 an episode may never end, so say how many steps to learn from")
		}
	}
	env, out, err := run.Start(1)
	if err != nil {
		return nil, err
	}
	defer env.Close()
	agent.begin(int(out.Observation[0]))
	episodes := 0
	if err := run.Keep(ctx, env, out, append(agent.parts(), &episodes)...); err != nil {
		return nil, err
	}
	spec, action := env.Spec(), make([]float32, 2)
	snapshot := func() agents.Tensors { return agent.tensors(ctx) }
	run.Report(run.Steps, run.Share, snapshot)
	for run.Share < 1 && run.Proceed(ctx) {
		control, look := agent.act()
		encode(action, control, look)
		if err := env.Step(run.Task.Flatten(action), out); err != nil {
			return snapshot(), err
		}
		next := unseen
		if look && out.Done(0) {
			next = int(out.Final[0])
		} else if look {
			next = int(out.Observation[0])
		}
		agent.learn(spec.Outcome(out, 0), next, out.Terminated[0])
		if out.Done(0) {
			agent.begin(int(out.Observation[0]))
			episodes++
		} else {
			agent.see(next)
		}
		steps := run.Steps + 1
		run.Report(steps, l.share(steps, episodes), snapshot)
	}
	tensors := snapshot()
	// Making the policy may take long enough to be interrupted too.
	run.Proceed(ctx)
	return tensors, nil
}

// play gives each episode a player of its own.
func play(task *gym.Task, newPlayer func(*gym.Stream) player) agents.Policy {
	width := task.Sight.Observation.Width()
	return func(streams []gym.Stream) agents.Actor {
		players, blind := make([]player, len(streams)), make([]bool, len(streams))
		for lane := range players {
			players[lane] = newPlayer(&streams[lane])
		}
		return func(actions, observations []float32) {
			for lane, p := range players {
				if blind[lane] {
					p.see(unseen)
				} else {
					p.see(int(observations[lane*width]))
				}
				control, look := p.act()
				encode(actions[2*lane:], control, look)
				blind[lane] = !look
			}
		}
	}
}

// argmax breaks ties at random.
func argmax(values []float64, random *gym.Stream) int {
	best, choice, ties := math.Inf(-1), 0, 0
	for i, x := range values {
		if x > best {
			best, choice, ties = x, i, 1
		} else if x == best {
			ties++
			if random.Float64()*float64(ties) < 1 {
				choice = i
			}
		}
	}
	return choice
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = To(x)
	}
	return converted
}

// size returns the task's numbers of states and controls, which its spaces show.
func size(task *gym.Task) (states, controls int) {
	return task.World.Observation.Fields[0].Count(), task.World.Control.Fields[0].Count()
}
