package pomdp

import (
	"container/heap"
	"slices"
)

// lead is a place where the upper bound may fall: a link, or a fork that is still closed.
type lead struct {
	fork *fork
	link int
}

const closed = -1

const (
	// errandsTogether run side by side, without seeing one another's points.
	errandsTogether = 24
	// mostOpened is how many of a new point's forks are tried for one that stays the best.
	mostOpened = 8
)

// errand is the work on one lead.
type errand struct {
	lead
	urgency float64
	// A link gets a new mixture. If that leaves it slack, belief is where it leads, and chance how likely that is.
	mixed  link
	belief belief
	chance float64
	// The new point has ceilings, a floor, and the forks that were opened.
	origin   mixture
	ceilings []float64
	floor    float64
	opened   []*fork
}

// lower improves the upper bound until some more work is spent, by the leads with the most flow times slack.
func (s *solver) lower(work float64) {
	var leads queue[lead]
	for _, stage := range s.stages {
		for _, f := range stage.forks {
			s.eachLead(f, func(l lead, urgency float64) { leads = append(leads, queued[lead]{l, urgency}) })
		}
	}
	heap.Init(&leads)
	s.spent += 20 * entryCost * float64(len(leads))
	var errands []errand
	for end := s.spent + work; s.spent < end && leads.Len() > 0 && s.goesOn(); {
		errands = errands[:0]
		for len(errands) < errandsTogether && leads.Len() > 0 {
			l, urgency := leads.pop()
			if len(errands) > 0 && urgency < errands[0].urgency/50 {
				leads.push(l, urgency)
				break
			}
			errands = append(errands, errand{lead: l, urgency: urgency})
		}
		s.each(len(errands), func(w *worker, i int) { s.attend(w, &errands[i]) })
		made := map[placeKey]int32{}
		s.alone(func(w *worker) {
			for i := range errands {
				s.record(w, &errands[i], made, leads.push)
			}
		})
	}
}

func (s *solver) eachLead(f *fork, visit func(l lead, urgency float64)) {
	offer := func(link int, slack float64) {
		if urgency := f.flow * slack; urgency > 1e-3*s.leastGain {
			visit(lead{f, link}, urgency)
		}
	}
	if !f.isOpen && f.queued != s.round && f.flow > 0 {
		f.queued = s.round
		offer(closed, 0.3*(*f.ceiling()-f.layer.upper.all[f.point].floor))
	}
	for i := range f.links {
		offer(i, f.links[i].slack)
	}
}

// attend does an errand without changing anything that another reads.
func (s *solver) attend(w *worker, e *errand) {
	f := e.fork
	from := f.layer.upper.all[f.point].belief
	if e.link == closed {
		e.ceilings = []float64{s.open(w, f, from)}
		return
	}
	old, m := &f.links[e.link], &f.layer.moves[f.move]
	w.spread(m, from)
	e.chance = w.follow(m, int(old.branch))
	e.mixed = s.link(w, old.to, int(old.branch), e.chance, old.picks)
	if f.flow*e.mixed.slack < 0.6*e.urgency {
		// Newer points took up enough of the slack for other leads to come first.
		return
	}
	whole := w.child.clone()
	kept := s.trim(whole)
	w.child = kept.clone()
	e.belief = whole
	_, e.floor = w.best(&old.to.lower, kept)
	mixed := mixture{e.mixed.picks, slices.Clone(e.mixed.weights)}
	if len(kept.states) < len(whole.states) {
		mixed = w.mix(&old.to.upper, mixed.picks, s.leastGain)
	} else {
		for i := range mixed.weights {
			mixed.weights[i] /= e.chance
		}
	}
	e.origin = mixed
	e.ceilings = w.rate(nil, old.to.upper.ceilings, old.to.upper.moves, mixed.picks, mixed.weights)
	for range mostOpened {
		move := int32(greatest(e.ceilings))
		if slices.ContainsFunc(e.opened, func(f *fork) bool { return f.move == move }) {
			break
		}
		opened := &fork{layer: old.to, move: move}
		e.ceilings[move] = min(e.ceilings[move], s.open(w, opened, kept))
		e.opened = append(e.opened, opened)
	}
}

// trim drops a belief's least masses. A point that kept them would fit under few other beliefs.
func (s *solver) trim(b belief) (kept belief) {
	least, total := s.leastMass*slices.Max(b.masses), 0.0
	for i, state := range b.states {
		if b.masses[i] >= least {
			kept.add(state, b.masses[i])
			total += b.masses[i]
		}
	}
	kept.scale(1 / total)
	return kept
}

// passToClosed gives a new fork's flow to the closed ones that it leads to, or each would have to wait a round.
func (s *solver) passToClosed(w *worker, f *fork, push func(lead, float64)) {
	for _, k := range f.links {
		for j, pick := range k.picks {
			if flow := f.flow * k.weights[j]; flow > leastFlow {
				if next := s.fork(w, k.to, pick, k.move); !next.isOpen {
					next.flow += flow
					s.eachLead(next, push)
				}
			}
		}
		w.work += linkCost * float64(len(k.picks))
	}
}

type placeKey struct {
	layer *layer
	shape string
}

// record applies an errand, and passes on the leads that it found.
func (s *solver) record(w *worker, e *errand, made map[placeKey]int32, push func(lead, float64)) {
	f := e.fork
	if e.link == closed {
		*f.ceiling() = min(*f.ceiling(), e.ceilings[0])
		s.eachLead(f, push)
		s.passToClosed(w, f, push)
		return
	}
	k := &f.links[e.link]
	w.work += 10 * objectCost
	w.taken += linksBytes(e.mixed) - linksBytes(*k)
	*k = e.mixed
	if e.opened == nil {
		if k.slack > 0 {
			push(e.lead, f.flow*k.slack)
		}
		return
	}
	p, kept := &k.to.upper, s.trim(e.belief)
	key := placeKey{k.to, string(appendShape(nil, kept.states, kept.masses, 24))}
	number, isKnown := made[key]
	if !isKnown {
		number = p.add(kept, e.origin, e.ceilings, e.floor)
		made[key] = number
		w.taken += pointBytes(k.to, &p.all[number])
		for _, opened := range e.opened {
			opened.point = number
			p.forks[int(number)*p.moves+int(opened.move)] = opened
			s.enlist(w, opened)
		}
	}
	w.child = e.belief
	*k = s.linkBy(w, w.complete(p, []candidate{{number, 1}}), k.to, int(k.branch), e.chance)
	w.ceilingAfter(k)
	if next := s.fork(w, k.to, number, k.move); !isKnown {
		next.flow = f.flow * e.chance
		s.eachLead(next, push)
	}
}
