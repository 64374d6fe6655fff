package pomdp

import (
	"context"
	"slices"
)

// block is states that an agent can confuse. After an effect and a signal, it knows which block it is in.
type block struct {
	states []int32
	// drifts is by control, and steps by effect.
	drifts map[int]*drift
	steps  map[int]*step
}

// member is a state, as it is reached by the signals of one group.
type member struct{ group, state int32 }

// splitter finds the smallest blocks, by joining members that one history can lead to.
type splitter struct {
	model *Model
	// signals and effectsOf are by effect and by control.
	signals   map[int]signals
	effectsOf map[int][]int

	members []member
	numbers map[member]int32
	// parent is a union-find forest. Each root knows one member that follows each signal.
	parent  []int32
	follows []map[*signal]int32

	// These are by member, once all are joined.
	blocks []*block
	places []int32
}

// before is the member from which the reset leads.
const before = 0

func split(ctx context.Context, m *Model) *splitter {
	s := &splitter{model: m, signals: map[int]signals{}, effectsOf: map[int][]int{}, numbers: map[member]int32{}}
	possible := map[int][]bool{}
	var all []*signal
	for number := reset; number < len(m.Effects) && ctx.Err() == nil; number++ {
		effect := m.effect(number)
		if possible[effect.Control] == nil {
			possible[effect.Control] = m.successors(effect.Control)
		}
		byReading, own := findSignals(effect, possible[effect.Control])
		s.signals[number] = byReading
		s.effectsOf[effect.Control] = append(s.effectsOf[effect.Control], number)
		all = append(all, own...)
	}
	groupSignals(all, len(m.Starts))
	s.explore(ctx)
	s.gather()
	return s
}

func (s *splitter) number(m member) int32 {
	number, known := s.numbers[m]
	if !known {
		number = int32(len(s.members))
		s.numbers[m] = number
		s.members = append(s.members, m)
		s.parent = append(s.parent, number)
		s.follows = append(s.follows, map[*signal]int32{})
	}
	return number
}

func (s *splitter) root(number int32) int32 {
	for s.parent[number] != number {
		s.parent[number] = s.parent[s.parent[number]]
		number = s.parent[number]
	}
	return number
}

func (s *splitter) explore(ctx context.Context) {
	type arrival struct{ root, control, next int32 }
	done := map[arrival]bool{}
	follow := func(from int32, control int) {
		s.model.outcomes(control, s.members[from].state, func(next int32, _ float64) {
			if key := (arrival{s.root(from), int32(control), next}); !done[key] {
				done[key] = true
				s.arrive(from, control, next)
			}
		})
	}
	follow(s.number(member{group: -1}), reset)
	for from := int32(before + 1); int(from) < len(s.members) && ctx.Err() == nil; from++ {
		for control := range s.model.Tables {
			follow(from, control)
		}
	}
}

// arrive notes that a control can lead from a member to a state.
func (s *splitter) arrive(from int32, control int, next int32) {
	for _, effect := range s.effectsOf[control] {
		readings, chances := s.model.effect(effect).row(next)
		for k, reading := range readings {
			if chances[k] == 0 {
				continue
			}
			signal := s.signals[effect][reading]
			to, follows := s.number(member{signal.group, next}), s.follows[s.root(from)]
			if other, known := follows[signal]; known {
				s.join(to, other)
			} else {
				follows[signal] = to
			}
		}
	}
}

// join puts two members in one block, and so too whatever follows both by the same signal.
func (s *splitter) join(a, b int32) {
	for pairs := [][2]int32{{a, b}}; len(pairs) > 0; {
		small, large := s.root(pairs[len(pairs)-1][0]), s.root(pairs[len(pairs)-1][1])
		pairs = pairs[:len(pairs)-1]
		if small == large {
			continue
		}
		if len(s.follows[small]) > len(s.follows[large]) {
			small, large = large, small
		}
		s.parent[small] = large
		for signal, next := range s.follows[small] {
			if other, known := s.follows[large][signal]; known {
				pairs = append(pairs, [2]int32{next, other})
			} else {
				s.follows[large][signal] = next
			}
		}
		s.follows[small] = nil
	}
}

func (s *splitter) gather() {
	s.blocks, s.places = make([]*block, len(s.members)), make([]int32, len(s.members))
	var all []*block
	for number, m := range s.members {
		root := s.root(int32(number))
		if s.blocks[root] == nil {
			s.blocks[root] = &block{drifts: map[int]*drift{}, steps: map[int]*step{}}
			all = append(all, s.blocks[root])
		}
		s.blocks[number] = s.blocks[root]
		s.blocks[root].states = append(s.blocks[root].states, m.state)
	}
	for _, b := range all {
		slices.Sort(b.states)
	}
	for number, m := range s.members {
		place, _ := slices.BinarySearch(s.blocks[number].states, m.state)
		s.places[number] = int32(place)
	}
	s.follows = nil
}
