// Package cartpole is Gymnasium's cart and pole (Barto, Sutton and Anderson 1983).
//
// The conversions around products stop arm64 from fusing them with the next
// addition, so that every platform gives the same bits.
package cartpole

import (
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
	"github.com/peekgym/peekgym/render"
)

const (
	gravity, dt, push     = 9.8, 0.02, 10
	poleMass, mass        = 0.1, 1.1
	halfLength            = 0.5
	maxPosition, maxAngle = 2.4, 12 * math.Pi / 180
)

// CartPole is both the options and the dynamics.
type CartPole struct {
	SuttonBarto bool `json:"sutton_barto_reward" doc:"pay -1 for a fall and 0 otherwise, in place of 1 for every tick"`

	noisy bool
}

// New returns Gymnasium's default.
func New() gym.Config { return new(CartPole) }

// NewNoisy has ten times the noise. With the usual, a controller that buys no accuracy seldom falls.
func NewNoisy() gym.Config { return &CartPole{noisy: true} }

// NoisyTuning has a learner find out what accuracy is for before it pays in full, and look far enough ahead to see a fall.
var NoisyTuning = []gym.Tuning{{Agents: []string{"ppo"}, Settings: gym.Options{"price_ramp": 0.3, "discount": 0.99}}}

// Build implements gym.Config.
func (c *CartPole) Build() (gym.Dynamics, error) { return c, nil }

// Describe implements gym.Dynamics. Each usual noise scale is a fifth of how far the variable strays before a fall.
func (c *CartPole) Describe() gym.Description {
	noise := 1.0
	if c.noisy {
		noise = 10
	}
	within := func(name string, bound float64) gym.Field {
		return gym.Field{Name: name, Low: float32(-bound), High: float32(bound)}
	}
	return gym.Description{
		State: []gym.Variable{
			{Name: "position", Noise: noise * (maxPosition / 5)}, {Name: "speed", Noise: noise * 0.4},
			{Name: "angle", Noise: noise * (maxAngle / 5)}, {Name: "spin", Noise: noise * 0.4},
		},
		Control: gym.NewDiscrete("push", 2),
		Observation: gym.NewBox(within("position", 2*maxPosition), within("speed", math.Inf(1)),
			within("angle", 2*maxAngle), within("spin", math.Inf(1))),
		MaxTicks: 500,
	}
}

// Tick implements gym.Dynamics.
func (c *CartPole) Tick(b *gym.Block) {
	x := b.State[0]
	n := len(x)
	v, θ, ω, right, sin, cos := b.State[1][:n], b.State[2][:n], b.State[3][:n], b.Control[0][:n], b.Scratch[0][:n], b.Scratch[1][:n]
	vec.SinCos(sin, cos, θ)
	standing, fallen := 1.0, 1.0
	if c.SuttonBarto {
		standing, fallen = 0, -1
	}
	for i := range x {
		force := push * float64(2*right[i]-1)
		sway := (float64(force) + float64(poleMass*halfLength*(ω[i]*ω[i])*sin[i])) / mass
		α := (float64(gravity*sin[i]) - float64(cos[i]*sway)) / (halfLength * (4.0/3 - poleMass*(cos[i]*cos[i])/mass))
		a := sway - poleMass*halfLength*α*cos[i]/mass

		x[i], v[i] = x[i]+float64(dt*v[i]), v[i]+float64(dt*a)
		θ[i], ω[i] = θ[i]+float64(dt*ω[i]), ω[i]+float64(dt*α)
		if b.Reward[i] = standing; math.Abs(x[i]) > maxPosition || math.Abs(θ[i]) > maxAngle {
			b.Reward[i], b.Terminated[i] = fallen, true
		}
	}
}

// Observe implements gym.Dynamics.
func (*CartPole) Observe(dst [][]float64, state gym.State) {
	for v := range state {
		copy(dst[v], state[v])
	}
}

// bounds are Gymnasium's reset options.
type bounds struct {
	Low  float64 `json:"low" doc:"the least first value of each variable" min:"-1000" max:"1000"`
	High float64 `json:"high" doc:"the greatest" min:"-1000" max:"1000"`
}

var usual = bounds{-0.05, 0.05}

// Check implements gym.StartChecker.
func (b *bounds) Check() error {
	if b.Low > b.High {
		return gym.Errorf(gym.BadReset, "reset option low: must be at most high, which is %v, not %v", b.High, b.Low).In("low")
	}
	return nil
}

func (b *bounds) Start(state []float64, random *gym.Generator) {
	for v := range state {
		state[v] = random.Uniform(b.Low, b.High)
	}
}

// Start implements gym.Dynamics.
func (*CartPole) Start(state []float64, random *gym.Generator) { usual.Start(state, random) }

// Starter implements gym.StartOptions.
func (*CartPole) Starter() gym.Starter { return new(usual) }

func cart(position float64) render.Point {
	return render.Point{X: 1.15 * position / maxPosition, Y: -0.45}
}

// DrawStage implements render.Stager.
func (*CartPole) DrawStage(c *render.Canvas) {
	c.Line(render.Grey, 0.012, cart(-maxPosition), cart(maxPosition))
}

// Draw implements render.Drawer.
func (*CartPole) Draw(c *render.Canvas, pen render.Pen, state []float64, control []float32) {
	hinge := cart(state[0])
	c.Rod(pen, hinge.Towards(math.Pi/2, 0.12), hinge.Towards(-math.Pi/2, 0.12), 0.17)
	c.Rod(pen, hinge, hinge.Towards(-state[2], 1.1), 0.06)
	if control != nil {
		below, heading := hinge.Towards(math.Pi, 0.25), math.Pi*(0.5-float64(control[0]))
		c.Arrow(render.Ink, 0.018, below.Towards(heading, -0.12), below.Towards(heading, 0.12))
	}
}

// DrawRange implements render.Ranger.
func (*CartPole) DrawRange(c *render.Canvas, sample, errors []float64) {
	left, right := cart(sample[0]-errors[0]), cart(sample[0]+errors[0])
	c.Polygon(render.Faded(render.Orange, 0.25), left, left.Towards(errors[2]-sample[2], 1.1), right.Towards(-errors[2]-sample[2], 1.1), right)
}
