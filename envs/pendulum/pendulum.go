// Package pendulum is Gym's inverted pendulum, with optional gusts of wind.
//
// The conversions around products stop arm64 from fusing them with the next
// addition, so that every platform gives the same bits. Gusts are the exception: the
// rarest draws go through a logarithm of the standard library, whose last bits may differ.
package pendulum

import (
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// The rod's mass and length are 1.
const (
	dt        = 0.05
	maxTorque = 2
	maxSpeed  = 8
)

// Pendulum is both the options and the dynamics. Its angle is 0 upright.
type Pendulum struct {
	G    float64 `json:"g" doc:"gravity" min:"-1000" max:"1000"`
	Gust float64 `json:"gust" doc:"standard deviation of a normal kick to the speed on each tick" min:"0" max:"1000"`
	// clipsLate moves the angle with the speed before it is clipped, as version 0 did.
	clipsLate bool
}

// V0 is the physics that Koseoglu and Ozcelikkale used.
func V0() gym.Config { return &Pendulum{G: 10, clipsLate: true} }

// V1 is Gymnasium's physics.
func V1() gym.Config { return &Pendulum{G: 10} }

// Tuning cuts most training episodes short, since a pendulum's return is decided early.
// Under noise the rest matters too: that is where accuracy can be saved.
var Tuning = []gym.Tuning{
	{Agents: []string{"ppo", "trpo"}, Settings: gym.Options{"horizon": 70}},
	{Agents: []string{"ppo"}, When: predicting("skip"), Settings: swingUp},
	{Agents: []string{"ppo"}, When: predicting("noise"), Settings: swingUp},
	{Agents: []string{"ppo"}, When: gym.Merge(predicting("skip"), gym.Options{"gust": 0}), Settings: gym.Options{"steps": 2_500_000}},
	{Agents: []string{"ppo"}, When: gym.Merge(predicting("noise"), gym.Options{"gust": 0}), Settings: gym.Options{"steps": 2_500_000}},
	{Agents: []string{"sac"}, Settings: gym.Options{"horizon": 70}},
	{Agents: []string{"sac"}, When: gym.Options{"sensing": "full", "delay": 0, "loss": 0, "max_looks": nil}, Settings: gym.Options{
		"steps": 12_000, "warm_up": 150, "batch": 64, "replays": 7, "hidden": []int{16, 16}, "critics": 1, "horizon": 45,
		"discount": 0.987, "rate": 0.0635, "actor_rate": 0.06, "tau": 0.125, "temperature": 0.12, "temperature_rate": 0.025,
	}},
	{Agents: []string{"ppo", "trpo"}, When: gym.Options{"sensing": "noise"}, Settings: gym.Options{"horizon": 0}},
}

// swingUp explores the torque boldly, since a policy that swings once too often is a local optimum, and ends with fine control.
var swingUp = gym.Options{
	"steps": 8_000_000, "horizon": 40, "discount": 0.99, "lambda": 0.88, "minibatch": 512, "price_ramp": 0, "sharpness": 2,
	"entropy": 0.1, "look_entropy": 0.04, "deviation": 2, "last_deviation": 0.1, "rein": 0.05,
}

// predicting is the options under which a learner has the most use of a predictor.
func predicting(sensing string) gym.Options {
	return gym.Options{"sensing": sensing, "show_age": true, "delay": 0, "loss": 0, "max_looks": nil}
}

// Build implements gym.Config.
func (p *Pendulum) Build() (gym.Dynamics, error) { return p, nil }

// Describe implements gym.Dynamics. The noise scales are the paper's: a fifth of each range.
func (*Pendulum) Describe() gym.Description {
	return gym.Description{
		State: []gym.Variable{
			{Name: "angle", Noise: 0.4 * math.Pi, Low: -math.Pi, High: math.Pi, Wraps: true},
			{Name: "speed", Noise: 1.6, Low: -maxSpeed, High: maxSpeed},
		},
		Control: gym.NewBox(gym.Field{Name: "torque", Low: -maxTorque, High: maxTorque}),
		Observation: gym.NewBox(gym.Field{Name: "cos", Low: -1, High: 1}, gym.Field{Name: "sin", Low: -1, High: 1},
			gym.Field{Name: "speed", Low: -maxSpeed, High: maxSpeed}),
		MaxTicks: 200,
	}
}

// Tick implements gym.Dynamics. The torque's terms are float32, as NumPy makes them in Gymnasium.
func (p *Pendulum) Tick(b *gym.Block) {
	angle := b.State[0]
	n := len(angle)
	speed, torque, reward := b.State[1][:n], b.Control[0][:n], b.Reward[:n]
	sin, lean := b.Scratch[0][:n], b.Scratch[1][:n]
	vec.SinCos(sin, lean, angle)
	vec.Wrap(lean, angle, 2*math.Pi)
	gravity := 3 * p.G / 2
	for i, ω := range speed {
		θ, u := lean[i], torque[i]
		reward[i] = -(float64(θ*θ) + float64(0.1*(ω*ω)) + float64(0.001*(u*u)))
		speed[i] = ω + float64((float64(gravity*sin[i])+float64(3*u))*dt)
	}
	if p.Gust > 0 {
		for i := range speed {
			speed[i] += float64(p.Gust * b.Noise[i].Normal())
		}
	}
	if !p.clipsLate {
		vec.Clip(speed, -maxSpeed, maxSpeed)
	}
	vec.Advance(angle, speed, dt)
	vec.Clip(speed, -maxSpeed, maxSpeed)
}

// Observe implements gym.Dynamics.
func (*Pendulum) Observe(dst [][]float64, state gym.State) {
	vec.SinCos(dst[1], dst[0], state[0])
	copy(dst[2], state[1])
}

// Infer implements gym.Model.
func (*Pendulum) Infer(state []float64, observation []float32) {
	state[0], state[1] = math.Atan2(float64(observation[1]), float64(observation[0])), float64(observation[2])
}

// Calm implements gym.Model.
func (p *Pendulum) Calm() gym.Dynamics { return &Pendulum{G: p.G, clipsLate: p.clipsLate} }

// bounds are Gymnasium's reset options.
type bounds struct {
	Angle float64 `json:"x_init" doc:"the largest first angle" min:"0" max:"1e6"`
	Speed float64 `json:"y_init" doc:"the largest first speed" min:"0" max:"8"`
}

var usual = bounds{math.Pi, 1}

func (b *bounds) Start(state []float64, random *gym.Generator) {
	state[0] = random.Uniform(-b.Angle, b.Angle)
	state[1] = random.Uniform(-b.Speed, b.Speed)
}

// Start implements gym.Dynamics.
func (*Pendulum) Start(state []float64, random *gym.Generator) { usual.Start(state, random) }

// Starter implements gym.StartOptions.
func (*Pendulum) Starter() gym.Starter { return new(usual) }
