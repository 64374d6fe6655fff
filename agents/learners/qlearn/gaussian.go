package qlearn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
)

// Gaussian is the learner that Hansen and Cohen sketch: Q-learning for the control,
// and for each state and control a Gaussian unit whose mean climbs to the best interval.
var Gaussian = agents.Agent{
	Name: "gaussian-q", Learns: true, Doc: "Q-learning with a Gaussian unit for each interval (Hansen and Cohen 1993)",
	Revision: "0.2.0",
	New: func(task *gym.Task) (agents.Trainer, error) {
		timing, err := agents.Finite(task)
		if err == nil && (!task.Sight.MultiTick || timing.Steers) {
			err = fmt.Errorf("it needs sensing=interval, not %s", task.Rules.Sensing)
		}
		return &GaussianSettings{Steps: 3_000_000, Lanes: 64, Epsilon: 0.1, Rate: 0.05, Spread: 0.6}, err
	},
}

// GaussianSettings are those of the Gaussian units.
type GaussianSettings struct {
	Steps   int     `json:"steps" doc:"decisions to learn from" min:"1"`
	Lanes   int     `json:"lanes" doc:"environments played at once" min:"1" max:"65536"`
	Epsilon float64 `json:"epsilon" doc:"the chance of a random control" min:"0" max:"1"`
	Rate    float64 `json:"rate" doc:"the first step size of a unit's mean; it falls to 0" above:"0"`
	Spread  float64 `json:"spread" doc:"a unit's last standard deviation in ticks, for a short interval; the first is a quarter of max_interval" above:"0"`
}

// unit is a state and control: their value, and the Gaussian from which their interval is drawn.
type unit struct{ mean, visits, noise float64 }

type draw struct {
	unit      int
	deviation float64
}

type gaussians struct {
	*GaussianSettings
	run      *agents.Run
	timing   *gym.Timing
	controls int
	// control is scratch for a move.
	control []float32
	q       []float64
	units   []unit
	draws   []draw
}

// Train implements agents.Trainer.
func (s *GaussianSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	controls := run.Task.Description.Control.Fields[0].Count()
	n := controls * run.Task.Description.Observation.Fields[0].Count()
	first := unit{mean: max(1, float64(run.Task.Rules.MaxInterval)/4)}
	timing, err := run.Task.Timing()
	if err != nil {
		return nil, err
	}
	g := &gaussians{
		GaussianSettings: s, run: run, timing: timing, controls: controls, control: make([]float32, 1),
		q: make([]float64, n), units: slices.Repeat([]unit{first}, n), draws: make([]draw, s.Lanes),
	}
	return experience(ctx, run, g, indexIn(run.Task), s.Lanes, s.Steps)
}

func (g *gaussians) parts() []any { return []any{&g.q, &g.units} }

func (g *gaussians) row(state int) []float64 { return g.q[state*g.controls:][:g.controls] }

func (g *gaussians) clip(ticks float64) float64 {
	return min(max(ticks, 1), float64(g.run.Task.Rules.MaxInterval))
}

// spread narrows over the first half of the run, to a width that grows a little with the interval.
func (g *gaussians) spread(u *unit) float64 {
	early := max(0, 1-2*g.run.Share)
	return g.Spread*(1+u.mean/8) + early*early*float64(g.run.Task.Rules.MaxInterval)/4
}

func (g *gaussians) act(action []float32, lane, state int) {
	control := floats.MaxIdx(g.row(state))
	if u := g.run.Random.Float64(); u < g.Epsilon {
		control = int(u / g.Epsilon * float64(g.controls))
	}
	d := draw{state*g.controls + control, g.run.Random.Normal()}
	u := &g.units[d.unit]
	g.draws[lane] = d
	g.control[0] = float32(control)
	ticks := math.Round(g.clip(u.mean + g.spread(u)*d.deviation))
	g.timing.Encode(action, gym.Move{Controls: g.control, Ticks: int(ticks)})
}

func (g *gaussians) learn(x update) {
	d := g.draws[x.lane]
	u, surprise := &g.units[d.unit], x.reward+x.discount*floats.Max(g.row(x.next))-g.q[d.unit]
	u.visits++
	// The value follows a moving interval, so its step size has a floor.
	g.q[d.unit] += max(rate(u.visits, x.reach), 0.002) * surprise
	u.noise += max(1/u.visits, 0.002) * (surprise*surprise - u.noise)
	if u.noise > 0 {
		// Williams's REINFORCE, with the value as its baseline.
		step := g.Rate * (1 - g.run.Share) / math.Sqrt(1+u.visits/2000)
		u.mean = g.clip(u.mean + step*g.spread(u)*d.deviation*surprise/math.Sqrt(u.noise))
	}
}

func (g *gaussians) tensors() agents.Tensors {
	policy := make(dp.Policy, len(g.q)/g.controls)
	for state := range policy {
		control := floats.MaxIdx(g.row(state))
		policy[state] = dp.Choice{Controls: []int32{int32(control)}, Ticks: dp.Ticks(math.Round(g.units[state*g.controls+control].mean))}
	}
	return optimal.Pack(dp.Schedule{policy})
}

// Policy implements agents.Trainer.
func (*GaussianSettings) Policy(task *gym.Task, tensors agents.Tensors) (agents.Policy, error) {
	return optimal.Play(task, tensors)
}
