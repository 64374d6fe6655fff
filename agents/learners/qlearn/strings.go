package qlearn

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
)

// tree is Q-learning for an agent that may miss. The last sample and its age do not say where it is, since
// that depends on the controls meanwhile. So its state is a node: the last sample, and the string of controls since.
//
// The first nodes are the states as seen. A node must look until it has been met Trust times, and only then gets a
// child for each control. So it learns what looks are for before it does without them, and only useful strings grow.
type tree struct {
	*Settings
	timing           *gym.Timing
	random           *gym.Stream
	states, controls int
	// A node of the greatest depth is its own child, so that it may never look again.
	deepest, mostNodes int
	nodes              []node
	// choices has a row for each node: each control with a look, and then each with a miss.
	choices []choice
	// at and chosen are by lane.
	at, chosen []int
	control    []float32
}

type node struct {
	// children is the first of them, or 0.
	children, depth, visits int
	// value is that of the surest choice, and noise the mean squared error of an update.
	value, noise    float64
	surest, hopeful int
	stale           bool
}

type choice struct{ q, visits, doubt float64 }

// mayMiss returns the timing of a task whose every tick ends in an exact look or in none, as the agent chooses.
func mayMiss(task *gym.Task) *gym.Timing {
	timing, err := agents.Finite(task)
	if err != nil || !task.Sight.Action.Has(gym.RoleLook) {
		return nil
	}
	return timing
}

func (s *Settings) mostNodes(task *gym.Task) int {
	states, controls := int(task.Description.Observation.Size()), int(task.Description.Control.Size())
	return states + min(s.Steps/s.Trust, maxValues/(2*controls*controls))*controls
}

func (s *Settings) newTree(run *agents.Run, timing *gym.Timing) *tree {
	world := &run.Task.Description
	t := &tree{
		Settings: s, timing: timing, random: &run.Random, states: int(world.Observation.Size()), controls: int(world.Control.Size()),
		deepest: run.Task.Rules.MaxInterval, mostNodes: s.mostNodes(run.Task),
		at: slices.Repeat([]int{seen}, s.Lanes), chosen: make([]int, s.Lanes), control: make([]float32, 1),
	}
	t.nodes = make([]node, 0, t.mostNodes)
	t.choices = make([]choice, 0, t.mostNodes*2*t.controls)
	t.grow(t.states, 0)
	return t
}

// steepest bounds the discount that step sizes allow for. Strings differ by little, so many updates must be averaged.
const steepest = 0.9

// seen stands for the node of the next observation.
const seen = -1

func (t *tree) parts() []any { return []any{&t.nodes, &t.choices, &t.at} }

func (t *tree) grow(count, depth int) {
	for range count {
		t.nodes = append(t.nodes, node{depth: depth})
		for range 2 * t.controls {
			t.choices = append(t.choices, choice{})
		}
	}
}

// open returns the choices that a node may make.
func (t *tree) open(at int) []choice {
	row := t.choices[at*2*t.controls:][:2*t.controls]
	if t.nodes[at].children == 0 {
		return row[:t.controls]
	}
	return row
}

func (t *tree) child(at, control int) int {
	if t.nodes[at].depth == t.deepest {
		return at
	}
	return t.nodes[at].children + control
}

// refresh ranks a node's choices. A lucky estimate must not be passed up the string, so the value is the surest choice's.
func (t *tree) refresh(at int) {
	n := &t.nodes[at]
	spread, hope, floor := t.Optimism*math.Sqrt(n.noise), math.Inf(-1), math.Inf(-1)
	for i, c := range t.open(at) {
		if c.visits == 0 {
			hope, n.hopeful = math.Inf(1), i
			continue
		}
		if upper := c.q + spread*c.doubt; upper > hope {
			hope, n.hopeful = upper, i
		}
		if lower := c.q - spread*c.doubt; lower > floor {
			floor, n.surest, n.value = lower, i, c.q
		}
	}
	n.stale = false
}

func (t *tree) act(action []float32, lane, state int) {
	if t.at[lane] == seen {
		t.at[lane] = state
	}
	at := t.at[lane]
	if t.nodes[at].stale {
		t.refresh(at)
	}
	chosen := t.nodes[at].hopeful
	if u := t.random.Float64(); u < t.Epsilon {
		chosen = int(u / t.Epsilon * float64(len(t.open(at))))
	}
	t.chosen[lane] = chosen
	t.control[0] = float32(chosen % t.controls)
	t.timing.Encode(action, gym.Move{Controls: t.control, Look: chosen < t.controls})
}

func (t *tree) learn(x update) {
	at, chosen := t.at[x.lane], t.chosen[x.lane]
	next := x.next
	t.at[x.lane] = seen
	if chosen >= t.controls {
		next = t.child(at, chosen-t.controls)
		if !x.ended {
			t.at[x.lane] = next
		}
	}
	n, c := &t.nodes[at], &t.open(at)[chosen]
	n.visits++
	c.visits++
	surprise, step := x.reward+x.discount*t.nodes[next].value-c.q, rate(c.visits, min(x.reach, steepest))
	c.q += step * surprise
	c.doubt = math.Sqrt(step)
	n.noise += max(1/float64(n.visits), 0.001) * (surprise*surprise - n.noise)
	n.stale = true
	if n.visits == t.Trust {
		t.branch(at)
	}
}

func (t *tree) branch(at int) {
	switch n := &t.nodes[at]; {
	case n.depth == t.deepest:
		n.children = at
	case len(t.nodes)+t.controls <= t.mostNodes:
		n.children = len(t.nodes)
		t.grow(t.controls, n.depth+1)
	}
}

func (t *tree) tensors() agents.Tensors {
	policy := make(dp.Policy, t.states)
	for state := range policy {
		policy[state] = t.follow(state)
	}
	return optimal.Pack(dp.Schedule{policy})
}

// follow returns the surest string from a node.
func (t *tree) follow(at int) dp.Choice {
	var controls []int32
	for {
		chosen := t.nodes[at].surest
		controls = append(controls, int32(chosen%t.controls))
		if chosen < t.controls {
			return dp.Choice{Controls: controls, Ticks: dp.Ticks(len(controls))}
		}
		next := t.child(at, chosen-t.controls)
		if next == at {
			return dp.Choice{Controls: controls, Ticks: dp.Never}
		}
		at = next
	}
}
