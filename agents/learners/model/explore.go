package model

import (
	"cmp"
	"math"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// guide is a policy for the counted model, as if every tick were seen. A few sweeps of value iteration keep it up to date.
type guide struct {
	// curious seeks the rows with the fewest counts (Ménard et al. 2021), in place of the task's rewards.
	curious  bool
	discount float64
	// These are by state. restart is the value of a new episode.
	values   []float64
	controls []int32
	restart  float64
}

func (g *guide) value(c *counts, pair int) float64 {
	visits := c.visits[pair]
	if visits == 0 {
		if g.curious {
			return 1 / (1 - g.discount)
		}
		return 0
	}
	sum := 0.0
	for _, o := range c.rows[pair] {
		after := g.values[o.next]
		if o.ends {
			after = g.restart
		}
		sum += o.count * g.discount * after
		if !g.curious {
			sum += o.reward
		}
	}
	if g.curious {
		sum++
	}
	return sum / visits
}

func (g *guide) sweep(c *counts, backwards bool) {
	episodes, started := 0.0, 0.0
	for i := range c.states {
		state := i
		if backwards {
			state = c.states - 1 - i
		}
		best := math.Inf(-1)
		for control := range c.controls {
			if value := g.value(c, state*c.controls+control); value > best {
				best, g.controls[state] = value, int32(control)
			}
		}
		g.values[state] = best
		episodes += c.starts[state]
		started += c.starts[state] * best
	}
	if g.curious {
		g.restart = started / episodes
	}
}

// The places of the guides.
const curious, greedy = 0, 1

// walker is a lane's place in its episode.
type walker struct {
	// state is a guess, unless it was seen.
	state int
	seen  bool
	// Under max_looks it flies blind for some ticks, to save its looks for later states.
	blind, looks int
}

// explorer looks on every tick that it may: one tick seen at both ends says more than a blind stretch does.
// Half of its lanes go where least is known, and half where the rewards are, since errors matter most there.
type explorer struct {
	*Settings
	run        *agents.Run
	experience *agents.Experience
	looking    *gym.Looking
	counts     *counts
	guides     [2]guide
	walkers    []walker
	// unplanned counts the decisions since the guides were swept.
	unplanned int

	actions, controls []float32
	spent             []bool
}

func rationed(looking *gym.Looking) bool { return !math.IsInf(looking.MaxLooks, 1) }

func newExplorer(run *agents.Run, s *Settings) (*explorer, error) {
	looking, err := run.Task.Looking()
	if err != nil {
		return nil, err
	}
	experience, err := run.Start(s.Lanes)
	if err != nil {
		return nil, err
	}
	e := &explorer{
		Settings: s, run: run, experience: experience, looking: looking, counts: newCounts(run.Task), walkers: make([]walker, s.Lanes),
		actions: make([]float32, s.Lanes*run.Task.Sight.Action.Width()), controls: make([]float32, s.Lanes), spent: make([]bool, s.Lanes),
	}
	e.guides = [2]guide{curious: {curious: true, discount: 0.99}, greedy: {discount: min(run.Task.Rules.Discount, 0.999)}}
	for i := range e.guides {
		e.guides[i].values = make([]float64, e.counts.states)
		e.guides[i].controls = make([]int32, e.counts.states)
	}
	for lane := range e.walkers {
		e.begin(lane)
	}
	return e, nil
}

func (e *explorer) parts() []any {
	parts := append(e.counts.parts(), &e.walkers, &e.unplanned)
	for i := range e.guides {
		parts = append(parts, &e.guides[i].values, &e.guides[i].controls, &e.guides[i].restart)
	}
	return parts
}

func (e *explorer) begin(lane int) {
	w := walker{state: int(e.experience.Observation(lane)[0]), seen: true}
	e.counts.starts[w.state]++
	if rationed(e.looking) {
		// Every scale of time is as likely.
		longest := float64(cmp.Or(e.run.Task.Rules.MaxTicks, e.counts.states))
		w.blind = int(math.Pow(longest, e.run.Random.Float64())) - 1
	}
	e.walkers[lane] = w
}

// plan sweeps as often as keeps its work in step with the playing.
func (e *explorer) plan() {
	const fewest = 256
	if e.unplanned < max(fewest, (len(e.counts.rows)+e.counts.outcomes)/2) {
		return
	}
	e.unplanned = 0
	for i := range e.guides {
		e.guides[i].sweep(e.counts, false)
		e.guides[i].sweep(e.counts, true)
	}
}

// step plays a tick in each lane.
func (e *explorer) step() error {
	e.plan()
	width := e.run.Task.Sight.Action.Width()
	for lane, w := range e.walkers {
		control := int(e.guides[lane%2].controls[w.state])
		if u := e.run.Random.Float64(); u < e.Epsilon {
			control = int(u / e.Epsilon * float64(e.counts.controls))
		}
		e.controls[lane] = float32(control)
		e.looking.Encode(e.actions[lane*width:][:width], gym.Move{Controls: e.controls[lane:][:1], Ticks: 1, Look: w.blind == 0})
	}
	if err := e.experience.Step(e.actions); err != nil {
		return err
	}
	e.unplanned += e.Lanes
	for lane := range e.walkers {
		e.learn(lane)
	}
	if err := e.experience.Restart(e.spent); err != nil {
		return err
	}
	for lane, restarted := range e.spent {
		if restarted {
			e.begin(lane)
		}
	}
	return nil
}

func (e *explorer) learn(lane int) {
	var t agents.Transition
	e.experience.Read(lane, &t)
	w, control := &e.walkers[lane], int(e.controls[lane])
	looked := w.blind == 0
	if looked {
		w.looks++
	} else {
		w.blind--
	}
	if looked && e.experience.Arrived(lane) {
		next := int(t.Next[0])
		if w.seen {
			e.counts.add(w.state*e.counts.controls+control, next, t.TaskReward, t.Terminated)
		}
		w.state, w.seen = next, true
	} else {
		w.state, w.seen = e.counts.imagine(w.state, control, &e.run.Random), false
	}
	e.spent[lane] = !t.Ended && float64(w.looks+1) > e.looking.MaxLooks
	if t.Ended {
		e.begin(lane)
	}
}
