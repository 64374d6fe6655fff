package pomdp

import "slices"

// probe improves the plans at some beliefs, and returns the best for each.
func (s *solver) probe(probes []Probe, work float64) []*Controller {
	places := make([]place, len(probes))
	s.starts, s.paths = nil, nil
	for i, p := range probes {
		if places[i] = s.locate(p); places[i].layer != nil {
			s.starts = append(s.starts, places[i])
		}
	}
	s.budget, s.leastGain = s.spent+work, s.tolerance()/s.reach
	for gained := len(s.starts) > 0; gained && s.goesOn(); {
		before := s.sumAt(s.starts)
		s.raiseBy(20 * len(s.starts))
		gained = s.sumAt(s.starts) > before+s.tolerance()
	}
	controllers := make([]*Controller, len(probes))
	for i, at := range places {
		if at.layer != nil {
			controllers[i] = opening(s.workers[0].best(&at.layer.lower, at.belief))
		}
	}
	return controllers
}

func (s *solver) sumAt(places []place) (sum float64) {
	for _, at := range places {
		_, value := s.workers[0].best(&at.layer.lower, at.belief)
		sum += value
	}
	return sum
}

// opening exports a plan up to its first choice of branches, or until it repeats.
func opening(p *plan, value float64) *Controller {
	c, places := &Controller{Value: value}, map[*plan]int{}
	for {
		places[p] = len(c.Nodes)
		c.Nodes = append(c.Nodes, Node{Phase: p.layer.phase, Move: int(p.move)})
		if len(p.next) != 1 {
			return c
		}
		next, repeats := places[p.next[0]]
		if !repeats {
			next = len(c.Nodes)
		}
		c.Nodes[places[p]].Branches = []Branch{{Readings: p.layer.moves[p.move].branches[0].readings, Next: next}}
		if repeats {
			return c
		}
		p = p.next[0]
	}
}

// locate finds the smallest layer of the first phase that has a probe's states.
func (s *solver) locate(p Probe) (at place) {
	for _, l := range s.layers {
		if l.phase != 0 || at.layer != nil && len(l.states) >= len(at.layer.states) {
			continue
		}
		var b belief
		for i, state := range p.States {
			if own, has := slices.BinarySearch(l.states, state); has {
				b.add(int32(own), p.Masses[i])
			}
		}
		if len(b.states) == len(p.States) {
			at = place{l, b}
		}
	}
	return at
}
