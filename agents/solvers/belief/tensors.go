package belief

import (
	"errors"
	"maps"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// mostCounted is where a float32 stops counting.
const mostCounted = 1 << 24

// Pack stores a policy as whole numbers. The first node and the first move are the reset.
//
//	nodes     move, fork, and how many links it has
//	links     the nodes that follow, node by node and branch by branch
//	moves     control, ticks, whether it ends the decision, the accuracy asked of each sensor, and whether each is then read
//	readings  fork, branch, and what each sensor shows, with -1 for nothing
//	stale     whether a reading is the samples as they stand, new or not
func (p *Policy) Pack() (agents.Tensors, error) {
	if len(p.nodes) > mostCounted {
		return nil, errors.New("the policy has too many nodes to store; lower the budget")
	}
	var nodes, links, moves, readings []float32
	for _, n := range p.nodes {
		nodes = append(nodes, float32(n.move), float32(n.fork), float32(n.count))
	}
	for _, next := range p.links {
		links = append(links, float32(next))
	}
	sources := len(p.moves[0].heard)
	for _, m := range p.moves {
		moves = append(moves, float32(m.control), float32(m.ticks), flag(m.ends))
		asked := make([]float32, sources)
		for i, accuracy := range m.asked {
			asked[i] = float32(accuracy)
		}
		moves = append(moves, asked...)
		for _, heard := range m.heard {
			moves = append(moves, flag(heard))
		}
	}
	reading := make([]int32, sources)
	for number, f := range p.forks {
		for _, key := range slices.Sorted(maps.Keys(f)) {
			readings = append(readings, float32(number), float32(f[key]))
			copy(vec.Bytes(reading), key)
			for _, shows := range reading {
				readings = append(readings, float32(shows))
			}
		}
	}
	rows := func(values []float32, width int) agents.Tensor {
		return agents.Tensor{Shape: []int{len(values) / width, width}, Values: values}
	}
	return agents.Tensors{
		"nodes": rows(nodes, 3), "links": rows(links, 1), "moves": rows(moves, 3+2*sources), "readings": rows(readings, 2+sources),
		"stale": rows([]float32{flag(p.stale)}, 1),
	}, nil
}

func flag(isSet bool) float32 {
	if isSet {
		return 1
	}
	return 0
}

// IsPacked reports whether some tensors claim to be a controller.
func IsPacked(tensors agents.Tensors) bool {
	_, has := tensors["nodes"]
	return has
}

var errOutOfRange = errors.New("the policy names a node, a move or a branch that it does not have")

func within(x float32, count int) bool { return x >= 0 && float64(x) < float64(count) }

// Play returns the policy that Pack stored.
func Play(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	looking, err := task.Looking()
	if err != nil {
		return nil, err
	}
	p, err := unpack(task, looking, tensors)
	if err != nil {
		return nil, err
	}
	return p.Play(task)
}

func unpack(task *gym.Task, looking *gym.Looking, tensors agents.Tensors) (*Policy, error) {
	var failures []error
	take := func(name string, width int) [][]float32 {
		values, err := tensors.Take(name, max(1, len(tensors[name].Values)/width), width)
		failures = append(failures, err)
		return slices.Collect(slices.Chunk(values, width))
	}
	sources := len(task.Sight.Sensors)
	nodes, links, moves, readings, stale := take("nodes", 3), take("links", 1), take("moves", 3+2*sources), take("readings", 2+sources), take("stale", 1)
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	p := &Policy{stale: stale[0][0] != 0, forks: make([]fork, len(nodes))}
	for i, row := range moves {
		m := move{control: int32(row[0]), ticks: int32(row[1]), ends: row[2] != 0}
		for source := range sources {
			m.asked = append(m.asked, float64(row[3+source]))
			m.heard = append(m.heard, row[3+sources+source] != 0)
		}
		isUnknown := func(accuracy float64) bool { return accuracy != 0 && !slices.Contains(looking.Accuracies, accuracy) }
		isPossible := within(row[0], task.Description.Control.Fields[0].Count()) && within(row[1]-1, gym.MaxInterval)
		if i > 0 && (!isPossible || slices.ContainsFunc(m.asked, isUnknown)) {
			return nil, errors.New("the policy makes a move that the task does not have")
		}
		p.moves = append(p.moves, m)
	}
	first := 0
	for i, row := range nodes {
		if !within(row[0], len(moves)) || i > 0 && row[0] < 1 || !within(row[1], len(nodes)) || !within(row[2], len(links)-first+1) {
			return nil, errOutOfRange
		}
		p.nodes = append(p.nodes, node{int32(row[0]), int32(row[1]), int32(first), int32(row[2])})
		first += int(row[2])
	}
	for _, row := range links {
		if !within(row[0], len(nodes)) || row[0] < 1 || p.nodes[0].count == 0 {
			return nil, errOutOfRange
		}
		p.links = append(p.links, int32(row[0]))
	}
	reading := make([]int32, sources)
	for _, row := range readings {
		if !within(row[0], len(nodes)) || !within(row[1], len(links)) {
			return nil, errOutOfRange
		}
		for source := range reading {
			reading[source] = int32(row[2+source])
		}
		if p.forks[int(row[0])] == nil {
			p.forks[int(row[0])] = fork{}
		}
		p.forks[int(row[0])][string(vec.Bytes(reading))] = int32(row[1])
	}
	return p, nil
}
