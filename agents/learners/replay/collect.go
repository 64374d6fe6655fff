package replay

import (
	"math"
	"unsafe"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/vec"
)

// lane is where one environment stands.
type lane struct {
	// move sums the move that it is making, and previous is the number of its last one in the buffer.
	move     entry
	previous int
	// elapsed is the ticks that count towards the horizon.
	elapsed int
}

const laneBytes = int(unsafe.Sizeof(lane{})) + 2*8 + 1

// collector plays a batch of environments, and fills the buffer.
type collector struct {
	*player
	*Settings
	experience *agents.Experience
	buffer     *buffer
	lanes      []lane
	// starts has the inputs at which each lane's move began.
	starts, actions []float32
	cut             []bool
}

func newCollector(run *agents.Run, p *policy, s *Settings) (*collector, error) {
	experience, err := run.Start(s.Lanes)
	if err != nil {
		return nil, err
	}
	c := &collector{
		player: p.newPlayer(s.Lanes), Settings: s, experience: experience, buffer: newBuffer(s, p), lanes: make([]lane, s.Lanes),
		starts: make([]float32, s.Lanes*p.Width), actions: make([]float32, s.Lanes*len(p.fields)), cut: make([]bool, s.Lanes),
	}
	for i := range c.lanes {
		c.begin(i)
		// Or all lanes would be cut together.
		c.lanes[i].elapsed = s.Horizon / s.Lanes * i
	}
	return c, nil
}

func (c *collector) parts() []any {
	return append(c.buffer.parts(), &c.rows, &c.levels, &c.choice, &c.held, &c.lanes, &c.starts)
}

func (c *collector) begin(i int) {
	c.lanes[i] = lane{previous: none}
	c.held[i] = 0
	c.Begin(c.row(i), c.experience.Observation(i))
}

func (c *collector) start(i int) []float32 { return c.starts[i*c.Width:][:c.Width] }

// step makes a decision in each lane. choose sets a lane's move, and reports whether that strays from the policy being valued.
func (c *collector) step(choose func(lane int) (strays bool)) error {
	for i := range c.lanes {
		if c.held[i] == 0 {
			if choose(i) {
				c.lanes[i].previous = none
			}
			c.lanes[i].move = entry{choice: c.choice[i], discount: 1}
			copy(c.start(i), c.row(i))
		}
		c.act(c.actions, i)
	}
	if !vec.Finite(c.actions) {
		return agents.ErrDiverged
	}
	if err := c.experience.Step(c.actions); err != nil {
		return err
	}
	for i := range c.lanes {
		c.record(i)
	}
	if err := c.experience.Restart(c.cut); err != nil {
		return err
	}
	for i, cut := range c.cut {
		if cut {
			c.begin(i)
		}
	}
	return nil
}

// record takes in what came of a lane's decision.
func (c *collector) record(i int) {
	var t agents.Transition
	c.experience.Read(i, &t)
	c.Advance(c.row(i), c.actions[i*len(c.fields):], t.Next)

	l := &c.lanes[i]
	l.elapsed += t.Ticks
	l.move.reward += l.move.discount * t.Reward
	l.move.cost += l.move.discount * t.Cost
	l.move.discount *= math.Pow(c.Discount, float64(t.Ticks))
	if t.Terminated {
		l.move.discount = 0
	}
	// A move that the time limit stops part of the way is void too.
	whole := c.held[i] == 0 || t.Terminated
	if whole && !t.Void {
		l.previous = c.buffer.add(l.move, c.start(i), c.levelsOf(i), c.row(i), l.previous)
	}
	c.cut[i] = whole && !t.Ended && c.Horizon > 0 && i%4 > 0 && l.elapsed >= c.Horizon
	if t.Ended {
		c.begin(i)
	}
}
