package qlearn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
)

const maxValues = 1 << 24

// Agent is Q-learning with a value for each observation and whole action.
var Agent = agents.Agent{
	Name: "qlearn", Learns: true, Doc: "Q-learning over whole decisions, for discrete observations and actions",
	Revision: "0.2.0",
	New: func(task *gym.Task) (agents.Trainer, error) {
		observation, action := task.Sight.Observation, task.Sight.Action
		if observation.Continuous() || action.Continuous() {
			return nil, errors.New("it needs discrete observations and actions")
		}
		if observation.Size()*action.Size() > maxValues {
			return nil, fmt.Errorf("its table would have more than %d values; lower max_interval", maxValues)
		}
		s := &Settings{Steps: 3_000_000, Lanes: 64, Epsilon: 0.1, Optimism: 2}
		if mayMiss(task) != nil {
			// There are many strings for each state and control.
			const each, most = 500_000, 150_000_000
			pairs := task.Description.Observation.Size() * task.Description.Control.Size()
			s.Steps = int(min(each*max(pairs, 6), most))
			s.Epsilon, s.Trust = 0.2, 300
		}
		return s, nil
	},
}

// Settings are those of Q-learning.
type Settings struct {
	Steps    int     `json:"steps" doc:"decisions to learn from" min:"1"`
	Lanes    int     `json:"lanes" doc:"environments played at once" min:"1" max:"65536"`
	Epsilon  float64 `json:"epsilon" doc:"the chance of a random action" min:"0" max:"1"`
	Optimism float64 `json:"optimism" doc:"otherwise act on each value plus this many standard errors" min:"0"`
	Trust    int     `json:"trust,omitzero" doc:"under skip, it looks after a string of controls until it has met that string so often" min:"1"`
}

type table struct {
	*Settings
	space  gym.Space
	width  int
	random *gym.Stream
	// By state and action.
	q, visits, doubt []float64
	// By state: the greedy value, the most hopeful action, and the mean squared error of an update.
	best, noise []float64
	hopeful     []int
	stale       []bool
	chosen      []int
}

// Train implements agents.Trainer.
func (s *Settings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	if timing := mayMiss(run.Task); timing != nil {
		sample := func(observation []float32) int { return int(observation[0]) }
		return experience(ctx, run, s.newTree(run, timing), sample, s.Lanes, s.Steps)
	}
	states, width := int(run.Task.Sight.Observation.Size()), int(run.Task.Sight.Action.Size())
	return experience(ctx, run, &table{
		Settings: s, space: run.Task.Sight.Action, width: width, random: &run.Random,
		q: make([]float64, states*width), visits: make([]float64, states*width), doubt: slices.Repeat([]float64{1e100}, states*width),
		best: make([]float64, states), noise: make([]float64, states), hopeful: make([]int, states),
		stale: make([]bool, states), chosen: make([]int, s.Lanes),
	}, indexIn(run.Task), s.Lanes, s.Steps)
}

// Footprint implements agents.Footprinter.
func (s *Settings) Footprint(task *gym.Task) (bytes, policyValues int) {
	if mayMiss(task) != nil {
		nodeBytes := int(unsafe.Sizeof(node{})) + int(task.Sight.Action.Size())*int(unsafe.Sizeof(choice{}))
		return s.mostNodes(task)*nodeBytes + agents.StartFootprint(task, s.Lanes), int(task.Sight.Observation.Size())
	}
	states := int(task.Sight.Observation.Size())
	pairs := states * int(task.Sight.Action.Size())
	// Each has a column more than the table's: for the cautious values, and for the greedy actions.
	return 4*8*pairs + (4*8+1)*states + agents.StartFootprint(task, s.Lanes), pairs
}

func (t *table) parts() []any {
	return []any{&t.q, &t.visits, &t.doubt, &t.best, &t.noise, &t.hopeful, &t.stale}
}

// refresh ranks a state's actions, once for each batch in which it has learnt.
func (t *table) refresh(state int) {
	row := state * t.width
	spread, hope, best := t.Optimism*math.Sqrt(t.noise[state])+1e-50, math.Inf(-1), math.Inf(-1)
	for action, q := range t.q[row:][:t.width] {
		if upper := q + spread*t.doubt[row+action]; upper > hope {
			hope, t.hopeful[state] = upper, action
		}
		if q > best && t.visits[row+action] > 0 {
			best, t.best[state] = q, q
		}
	}
	t.stale[state] = false
}

func (t *table) act(action []float32, lane, state int) {
	if t.stale[state] {
		t.refresh(state)
	}
	t.chosen[lane] = t.hopeful[state]
	if u := t.random.Float64(); u < t.Epsilon {
		t.chosen[lane] = int(u / t.Epsilon * float64(t.width))
	}
	t.space.Row(action, t.chosen[lane])
}

func (t *table) learn(x update) {
	i := x.state*t.width + t.chosen[x.lane]
	t.visits[i]++
	surprise, step := x.reward+x.discount*t.best[x.next]-t.q[i], rate(t.visits[i], x.reach)
	t.q[i] += step * surprise
	t.doubt[i] = math.Sqrt(step)
	t.noise[x.state] += 0.001 * (surprise*surprise - t.noise[x.state])
	t.stale[x.state] = true
}

func (t *table) tensors() agents.Tensors {
	// A lucky estimate of a rarely tried action must not win, so the stored values are cautious.
	cautious := make([]float64, len(t.q))
	for i, q := range t.q {
		cautious[i] = math.Inf(-1)
		if t.visits[i] > 0 {
			cautious[i] = q - (t.Optimism*math.Sqrt(t.noise[i/t.width])+1e-50)*t.doubt[i]
		}
	}
	return agents.Tensors{"q": {Shape: []int{len(t.best), t.width}, Values: agents.Storable(cautious, t.width)}}
}

// Policy implements agents.Trainer.
func (*Settings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	if _, hasStrings := tensors["controls"]; hasStrings && mayMiss(task) != nil {
		return optimal.Play(task, tensors)
	}
	observation, action := task.Sight.Observation, task.Sight.Action
	q, err := tensors.Take("q", int(observation.Size()), int(action.Size()))
	if err != nil {
		return nil, err
	}
	greedy := make([]int, 0, int(observation.Size()))
	for row := range slices.Chunk(q, int(action.Size())) {
		greedy = append(greedy, slices.Index(row, slices.Max(row)))
	}
	return func(streams []gym.Stream) agents.Actor {
		return func(actions, observations []float32) {
			for lane := range streams {
				action.Row(actions[lane*action.Width():], greedy[observation.Index(observations, lane)])
			}
		}
	}, nil
}
