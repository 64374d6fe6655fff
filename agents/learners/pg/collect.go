package pg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/memory"
)

// decision is one sample of a rollout.
type decision struct {
	logChance, reward float64
	// discount is 0 at a termination; next is the row to bootstrap from.
	discount float64
	next     int
	// ends breaks the trace. A void decision has nothing to learn from.
	ends, void bool
}

// rollout holds decisions by time and then lane. Its first rows are their inputs; after those
// come the inputs that follow the last decisions, and those at which episodes were cut off.
type rollout struct {
	lanes, width, fields int
	rows, draws          []float32
	decisions            []decision
	// values are by row; advantages and returns by decision.
	values, advantages, returns []float64
}

func (r *rollout) row(i int) []float32 { return r.rows[i*r.width:][:r.width] }

func (r *rollout) drawsOf(i int) []float32 { return r.draws[i*r.fields:][:r.fields] }

// estimate computes generalised advantages (Schulman et al. 2016) from the values, and standardises them.
func (r *rollout) estimate(lambda float64) {
	for i, d := range slices.Backward(r.decisions) {
		advantage := 0.0
		if !d.void {
			advantage = d.reward + d.discount*r.values[d.next] - r.values[i]
		}
		if later := i + r.lanes; !d.ends && later < len(r.decisions) {
			advantage += d.discount * lambda * r.advantages[later]
		}
		r.advantages[i] = advantage
		r.returns[i] = advantage + r.values[i]
	}
	mean, deviation := stat.PopMeanStdDev(r.advantages, nil)
	floats.AddConst(-mean, r.advantages)
	floats.Scale(1/(deviation+1e-12), r.advantages)
}

// collector plays the policy in a batch of environments.
type collector struct {
	rollout
	run        *agents.Run
	experience *agents.Experience
	policy     *policy
	pass       *pass
	// discount is per tick. Rewards are multiplied by rewardScale, so that values are near 1.
	discount, rewardScale float64
	priceRamp             float64
	// If above 0, three lanes in four are reset after horizon ticks; elapsed counts theirs, and cut marks them.
	horizon int
	elapsed []int
	cut     []bool
	current *follower
	actions []float32
	// next is the decision to make next.
	next int
}

// samples is the decisions of a rollout: the batch, rounded up to a step of all lanes.
func (s *Settings) samples() int { return (s.Batch + s.Lanes - 1) / s.Lanes * s.Lanes }

// mostRows allows for an episode that is cut off at every decision.
func (s *Settings) mostRows() int { return 2*s.samples() + s.Lanes }

func newCollector(run *agents.Run, p *policy, s *Settings) (*collector, error) {
	lanes := s.Lanes
	experience, err := run.Start(lanes)
	if err != nil {
		return nil, err
	}
	n, fields := s.samples(), p.Action.Width()
	c := &collector{
		rollout: rollout{
			lanes: lanes, width: p.Width, fields: fields, rows: memory.Make[float32](s.mostRows() * p.Width)[:0], draws: make([]float32, n*fields),
			decisions: make([]decision, n), advantages: make([]float64, n), returns: make([]float64, n),
			values: make([]float64, 0, s.mostRows()),
		},
		run: run, experience: experience, policy: p, pass: p.newPass(min(lanes, chunk)), discount: s.Discount, rewardScale: 1, priceRamp: s.PriceRamp,
		horizon: s.Horizon, elapsed: make([]int, lanes), cut: make([]bool, lanes),
		current: p.newFollower(lanes), actions: make([]float32, lanes*fields),
	}
	for lane := range lanes {
		c.begin(lane)
	}
	return c, nil
}

func (c *collector) parts() []any {
	return []any{
		&c.rows, &c.draws, &c.decisions, &c.values, &c.advantages, &c.returns,
		&c.rewardScale, &c.elapsed, &c.current.rows, &c.current.ticks, &c.actions, &c.next,
	}
}

func (c *collector) begin(lane int) {
	c.elapsed[lane] = 0
	c.current.begin(lane, c.experience.Observation(lane))
}

// step plays the actions, and records what came of them from decision first on.
func (c *collector) step(first int) error {
	if err := c.experience.Step(c.actions); err != nil {
		return err
	}
	// A policy that has stopped looking before it knows what looks are for may never find out.
	refund := 0.0
	if c.run.Share < c.priceRamp {
		refund = 1 - c.run.Share/c.priceRamp
	}
	c.current.foresee(c.actions)
	var t agents.Transition
	for lane := range c.lanes {
		c.experience.Read(lane, &t)
		c.elapsed[lane] += t.Ticks
		c.cut[lane] = !t.Ended && c.horizon > 0 && lane%4 > 0 && c.elapsed[lane] >= c.horizon
		c.current.advance(lane, c.actions[lane*c.fields:], t.Next)
		c.current.learn(lane, t.Terminated)

		d := &c.decisions[first+lane]
		d.reward = c.rewardScale * (t.Reward + refund*t.Cost)
		d.ends = t.Ended || c.cut[lane]
		d.void = t.Void
		d.next = first + lane + c.lanes
		d.discount = c.discount
		if t.Ticks > 1 {
			d.discount = math.Pow(c.discount, float64(t.Ticks))
		}
		if t.Terminated || c.current.isAtLimit(lane) {
			d.discount = 0
		} else if d.ends {
			d.next = len(c.rows) / c.width
			c.rows = append(c.rows, c.current.row(lane)...)
		}
		if t.Ended {
			c.begin(lane)
		}
	}
	return c.restart(c.cut)
}

func (c *collector) restart(mask []bool) error {
	if err := c.experience.Restart(mask); err != nil {
		return err
	}
	for lane, reset := range mask {
		if reset {
			c.begin(lane)
		}
	}
	return nil
}

// collect adds a chunk of the present policy's decisions to the rollout, and reports whether that is full.
func (c *collector) collect() (full bool, err error) {
	n := len(c.decisions)
	if c.next == 0 {
		c.rows = c.rows[:(n+c.lanes)*c.width]
		c.values = c.values[:0]
	}
	lane := c.next % c.lanes
	count := min(chunk, c.lanes-lane)
	c.decide(lane, count)
	c.next += count
	if lane+count < c.lanes {
		return false, nil
	}
	if err := c.step(c.next - c.lanes); err != nil {
		return false, err
	}
	if c.next < n {
		return false, nil
	}
	copy(c.rows[n*c.width:], c.current.rows)
	c.next = 0
	return true, nil
}

// decide draws the next decisions, which are those of count lanes from first on.
func (c *collector) decide(first, count int) {
	p := c.policy
	copy(c.rows[c.next*c.width:], c.current.rows[first*c.width:][:count*c.width])
	for k := range count {
		p.Load(c.pass.Input(), k, c.current.row(first+k))
	}
	c.pass.forward(p.parameters)
	for k := range count {
		draws, chosen := c.drawsOf(c.next+k), c.pass.column(k)
		for i, h := range p.heads {
			draws[i], c.actions[(first+k)*c.fields+i] = h.draw(chosen, &c.run.Random)
		}
		c.decisions[c.next+k].logChance = p.logChance(chosen, draws)
	}
}
