// Command thermostat is peekgym with one more task: keep a room at 20 °C, when reading the thermometer costs something.
package main

import (
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/render"
)

var catalog = envs.Catalog().With(gym.Entry{
	ID: "Thermostat-v0", Doc: "Keep a draughty room at 20 °C",
	Config: func() gym.Config { return &room{Draught: 0.2} },
})

func main() { cli.Main(catalog) }

const outside, wanted, hottest = 5, 20, 40

// room is both the task's options and its dynamics.
type room struct {
	Draught float64 `json:"draught" doc:"the standard deviation of each tick's change in temperature" min:"0" max:"10"`
}

func (r *room) Build() (gym.Dynamics, error) { return r, nil }

func (*room) Describe() gym.Description {
	return gym.Description{
		State:       []gym.Variable{{Name: "temperature", Noise: 3}},
		Control:     gym.NewBox(gym.Field{Name: "heat", High: 1}),
		Observation: gym.NewBox(gym.Field{Name: "temperature", High: hottest}),
		MaxTicks:    100,
	}
}

func (*room) Start(state []float64, random *gym.Generator) { state[0] = random.Uniform(10, 25) }

func (r *room) Tick(b *gym.Block) {
	for i, t := range b.State[0] {
		b.Reward[i] = -(t - wanted) * (t - wanted) / 10
		t += 2*float64(b.Control[0][i]) - 0.05*(t-outside) + r.Draught*b.Noise[i].Normal()
		b.State[0][i] = min(max(t, 0), hottest)
	}
}

func (*room) Observe(dst [][]float64, state gym.State) { copy(dst[0], state[0]) }

// Draw is optional. The ghost, the timeline and the totals come for free.
func (*room) Draw(c *render.Canvas, pen render.Pen, state []float64, _ []float32) {
	c.Rod(pen, render.Point{Y: -0.85}, render.Point{Y: 1.7*state[0]/hottest - 0.85}, 0.15)
}
