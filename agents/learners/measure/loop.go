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
	"fmt"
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
	learn(t *agents.Transition, next int)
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

// check says whether these agents can play a task.
func check(task *gym.Task, needs func(*gym.Task) (*gym.Timing, error)) error {
	timing, err := needs(task)
	if err == nil && (!timing.Blind || task.Sight.MultiTick) {
		return fmt.Errorf("it needs sensing=skip, not %s", task.Rules.Sensing)
	}
	if err == nil && task.Clock() != nil {
		return errors.New("it counts what follows single ticks, so it must choose its own looks; qlearn and model take a period")
	}
	return err
}

// encoder writes a player's choices as the task's actions. It serves one goroutine.
func encoder(task *gym.Task) func(action []float32, control int, look bool) {
	timing, _ := task.Timing() // The task has passed check.
	controls := make([]float32, 1)
	return func(action []float32, control int, look bool) {
		controls[0] = float32(control)
		timing.Encode(action, gym.Move{Controls: controls, Look: look})
	}
}

func (l Length) train(ctx context.Context, run *agents.Run, agent learner) (agents.Tensors, error) {
	if l.Steps == 0 {
		if err := agents.CheckEvaluation(run.Task, 1, 0); err != nil {
			return nil, errors.New("with max_ticks=0 an episode may never end, so say how many steps to learn from")
		}
	}
	x, err := run.Start(1)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	agent.begin(int(x.Observation(0)[0]))
	episodes := 0
	if err := run.Keep(ctx, x, append(agent.parts(), &episodes)...); err != nil {
		return nil, err
	}
	encode := encoder(run.Task)
	action := make([]float32, run.Task.Sight.Action.Width())
	var t agents.Transition
	snapshot := func() agents.Tensors { return agent.tensors(ctx) }
	run.Report(run.Steps, run.Share, snapshot)
	for run.Share < 1 && run.Proceed(ctx) {
		control, look := agent.act()
		encode(action, control, look)
		if err := x.Step(action); err != nil {
			return snapshot(), err
		}
		x.Read(0, &t)
		next := unseen
		if look {
			next = int(t.Next[0])
		}
		agent.learn(&t, next)
		if t.Ended {
			agent.begin(int(x.Observation(0)[0]))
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
	observed, fields := task.Sight.Observation.Width(), task.Sight.Action.Width()
	return func(streams []gym.Stream) agents.Actor {
		encode := encoder(task)
		players := make([]player, len(streams))
		blind := make([]bool, len(streams))
		for lane := range players {
			players[lane] = newPlayer(&streams[lane])
		}
		return func(actions, observations []float32) {
			for lane, p := range players {
				if blind[lane] {
					p.see(unseen)
				} else {
					p.see(int(observations[lane*observed]))
				}
				control, look := p.act()
				encode(actions[lane*fields:][:fields], control, look)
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
	return task.Description.Observation.Fields[0].Count(), task.Description.Control.Fields[0].Count()
}
