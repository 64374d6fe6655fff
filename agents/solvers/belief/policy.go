package belief

import (
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// Policy is a controller that needs no model to play. Its first node is the reset.
type Policy struct {
	nodes []node
	moves []move
	// forks gives the branch that each reading takes.
	forks []fork
	// links has each node's next nodes, by branch.
	links []int32
	// stale means that a reading is the samples as they are shown, whether or not they are new.
	stale bool
}

type node struct {
	move, fork int32
	// Its branches are links[first:][:count]. It has none where the episode ends.
	first, count int32
}

type move struct {
	control, ticks int32
	// ends is true if the decision does.
	ends bool
	// asked is by gauge, and heard by source.
	asked []float64
	heard []bool
}

// fork is by the bytes of a reading.
type fork map[string]int32

func (a *answer) policy() *Policy {
	p := &Policy{stale: a.hidesLosses()}
	type key struct {
		stretch
		bought *purchase
		ends   bool
	}
	moves, forks := map[key]int32{}, map[string]int32{}
	p.moves = append(p.moves, move{asked: a.nothing.asked, heard: slices.Repeat([]bool{a.SeenAtReset}, a.sources())})
	var shape []int32
	for i, from := range a.Nodes {
		made := node{first: int32(len(p.links)), count: int32(len(from.Branches))}
		if i > 0 {
			played := a.act(from)
			k := key{played.stretch, played.purchase, played.ends}
			if moves[k] == 0 {
				moves[k] = int32(len(p.moves))
				p.moves = append(p.moves, a.move(played))
			}
			made.move = moves[k]
		}
		shape = shape[:0]
		for _, branch := range from.Branches {
			p.links = append(p.links, int32(branch.Next))
			shape = append(append(shape, branch.Readings...), none)
		}
		if _, known := forks[string(vec.Bytes(shape))]; !known {
			forks[string(vec.Bytes(shape))] = int32(len(p.forks))
			f := fork{}
			for k, branch := range from.Branches {
				for _, reading := range branch.Readings {
					f[string(vec.Bytes(a.readings[reading]))] = int32(k)
				}
			}
			p.forks = append(p.forks, f)
		}
		made.fork = forks[string(vec.Bytes(shape))]
		p.nodes = append(p.nodes, made)
	}
	return p
}

func (q *question) move(a act) move {
	m := move{control: int32(a.control), ticks: int32(a.ticks), ends: a.ends, asked: a.asked}
	for source := range q.sources() {
		m.heard = append(m.heard, q.hears(a, source))
	}
	return m
}

// next follows a branch. Where there is none, the episode has ended, and any node will do.
func (p *Policy) next(at, branch int32) int32 {
	if n := p.nodes[at]; branch < n.count {
		return p.links[n.first+branch]
	}
	return at
}

// longestDecision is the most ticks that one takes.
func (p *Policy) longestDecision() (longest dp.Ticks) {
	// A node's ticks are 0 until they are known, and Never while it is on the path.
	ticks := make([]dp.Ticks, len(p.nodes))
	var path []int32
	for at := range int32(len(p.nodes)) {
		for ; at > 0 && ticks[at] == 0 && !p.moves[p.nodes[at].move].ends && p.nodes[at].count > 0; at = p.next(at, 0) {
			ticks[at], path = dp.Never, append(path, at)
		}
		if ticks[at] == dp.Never {
			return dp.Never
		}
		length := ticks[at]
		if last := p.moves[p.nodes[at].move]; length == 0 && at > 0 {
			length = dp.Ticks(last.ticks)
			if !last.ends {
				length++ // So that the time limit cuts it short.
			}
		}
		for _, passed := range slices.Backward(path) {
			length += dp.Ticks(p.moves[p.nodes[passed].move].ticks)
			ticks[passed] = length
		}
		longest, path = max(longest, length), path[:0]
	}
	return longest
}

// player is one episode's way through a policy.
type player struct {
	*Policy
	task    *gym.Task
	looking *gym.Looking
	at      int32
	// These are scratch space.
	reading  []int32
	arrived  []bool
	decision gym.Move
}

// newPlayer begins an episode.
func (p *Policy) newPlayer(task *gym.Task, looking *gym.Looking) player {
	sources := len(p.moves[0].heard)
	return player{Policy: p, task: task, looking: looking, reading: make([]int32, sources), arrived: make([]bool, sources)}
}

// act takes in an observation, and writes the next action.
func (p *player) act(action, observation []float32) {
	p.hear(observation)
	m := &p.moves[p.nodes[p.at].move]
	d := &p.decision
	d.Controls, d.Accuracy, d.Ticks = append(d.Controls[:0], float32(m.control)), m.asked, int(m.ticks)
	for p.task.Sight.MultiTick && !m.ends && d.Ticks < p.task.Rules.MaxInterval {
		// At the time limit this asks for more ticks than are left, and so takes no look.
		p.at = p.next(p.at, 0)
		m = &p.moves[p.nodes[p.at].move]
		d.Controls = append(d.Controls, float32(m.control))
		d.Ticks += int(m.ticks)
	}
	d.Ticks = min(d.Ticks, p.task.Rules.MaxInterval)
	p.looking.Encode(action, *d)
}

func (p *player) hear(observation []float32) {
	p.looking.Decode(p.reading, p.arrived, observation)
	at := p.nodes[p.at]
	for source, heard := range p.moves[at.move].heard {
		isLost := p.looking.Loss > 0 && p.at > 0 && !p.arrived[source]
		isUnread := p.reading[source] == int32(p.task.Description.Observation.Fields[source].Count()-1) && p.task.Sight.Readings != nil
		if p.stale && isUnread || !p.stale && (!heard || isLost) {
			p.reading[source] = none
		}
	}
	p.at = p.next(p.at, p.forks[at.fork][string(vec.Bytes(p.reading))])
}

// Play returns the policy as an agent's, for the task that it was made for.
func (p *Policy) Play(task *gym.Task) (agents.Policy, error) {
	looking, err := task.Looking()
	if err != nil {
		return nil, err
	}
	width, observed := task.Sight.Action.Width(), task.Sight.Observation.Width()
	return func(streams []gym.Stream) agents.Actor {
		players := make([]player, len(streams))
		for lane := range players {
			players[lane] = p.newPlayer(task, looking)
		}
		return func(actions, observations []float32) {
			for lane := range players {
				players[lane].act(actions[lane*width:][:width], observations[lane*observed:][:observed])
			}
		}
	}, nil
}
