package pg

import (
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/nn"
)

// policy is a network with a head for each field of the action.
type policy struct {
	*neural.Inputs
	network nn.Network
	heads   []head
	// parameters are the network's, and then the Gaussians' log deviations.
	parameters []float32
	// perTick is the fields of each tick of a plan, or 0 if the action is no plan.
	perTick int
}

func newPolicy(task *gym.Task, hidden []int, history int) *policy {
	p, size := layOut(task, hidden, history)
	p.parameters = memory.Make[float32](size)
	return p
}

// layOut returns a policy without its parameters, and their number.
func layOut(task *gym.Task, hidden []int, history int) (*policy, int) {
	p := &policy{Inputs: neural.NewInputs(task, history)}
	rows, gaussians := 0, 0
	for _, f := range p.Action.Fields {
		h := categorical{rows, int(f.High-f.Low) + 1, f.Low, 1}
		switch {
		case !p.Action.Continuous() || f.Role == gym.RoleTicks:
		case f.Role == gym.RoleLook:
			h.count, h.step = 2, f.High-f.Low
		default:
			p.heads = append(p.heads, gaussian{f, rows, gaussians})
			rows++
			gaussians++
			continue
		}
		p.heads = append(p.heads, h)
		rows += h.count
	}
	if p.Action.Fields[0].Role == gym.RoleTicks {
		p.perTick = task.Description.Control.Width()
	}
	p.network = slices.Concat([]int{p.Width}, hidden, []int{rows})
	return p, p.network.Size() + gaussians
}

func (p *policy) initialise(deviation float64, random *gym.Stream) {
	p.network.Initialise(p.parameters, 0.01, random)
	for i := p.network.Size(); i < len(p.parameters); i++ {
		p.parameters[i] = float32(math.Log(deviation))
	}
	// Short intervals come first: nothing can be learnt from long blind ones until the control is good.
	last := p.network.Layer(p.parameters, p.network.Layers()-1)
	for i, f := range p.Action.Fields {
		if h, ok := p.heads[i].(categorical); ok && f.Role == gym.RoleTicks {
			for k := range h.count {
				last.Row(h.row + k)[last.Columns-1] = float32(-1.5 * math.Log(float64(k+1)))
			}
		}
	}
}

// used returns the heads that a row of draws puts to use: a plan ignores the controls after its look.
func (p *policy) used(draws []float32) []head {
	if p.perTick == 0 {
		return p.heads
	}
	return p.heads[:1+p.perTick*(int(draws[0])+1)]
}

func (p *policy) logChance(c column, draws []float32) (sum float64) {
	for i, h := range p.used(draws) {
		sum += h.logChance(c, draws[i])
	}
	return sum
}

func (p *policy) ascend(c column, draws []float32, weight, bonus float64) (entropy float64) {
	for i, h := range p.used(draws) {
		entropy += h.ascend(c, draws[i], weight, bonus)
	}
	return entropy
}

// pass is a batch's way through the policy.
type pass struct {
	*nn.Pass
	distribution
}

func (p *policy) newPass(samples int) *pass {
	through, gaussians := p.network.NewPass(samples), len(p.parameters)-p.network.Size()
	return &pass{through, distribution{
		output: through.Output(), slope: through.Slope(), logDeviation: make([]float32, gaussians), logSlope: make([]float32, gaussians),
		precision: make([]float64, gaussians), chances: make([]float64, through.Output().Rows),
	}}
}

func (p *pass) column(i int) column { return column{&p.distribution, i} }

// forward computes the distribution, and clears its slopes.
func (p *pass) forward(parameters []float32) {
	p.Forward(parameters)
	copy(p.logDeviation, parameters[p.Size():])
	for i, x := range p.logDeviation {
		p.precision[i] = math.Exp(-float64(x))
	}
	clear(p.slope.Data)
}

// backward adds the gradient that the slopes stand for.
func (p *pass) backward(gradient, parameters []float32) {
	p.Backward(gradient, parameters)
	for i, x := range p.logSlope {
		gradient[p.Size()+i] += x
	}
	clear(p.logSlope)
}

// tensors puts the weights in room, which is as long as the parameters.
func (p *policy) tensors(parameters, room []float32) agents.Tensors {
	tensors := p.Tensors(p.network, parameters, room)
	tensors["log_std"] = neural.Flat(parameters[p.network.Size():])
	return tensors
}

func (p *policy) restore(tensors agents.Tensors) error {
	if err := p.Restore(tensors, p.network, p.parameters); err != nil {
		return err
	}
	logDeviation, err := tensors.Take("log_std", len(p.parameters)-p.network.Size())
	copy(p.parameters[p.network.Size():], logDeviation)
	return err
}

// play takes the likeliest action, but draws the look if sampleLooks is set.
func (p *policy) play(sampleLooks bool) agents.Policy {
	return func(streams []gym.Stream) agents.Actor {
		lanes, observed, width := len(streams), p.Observation.Width(), p.Action.Width()
		through, rows := p.newPass(lanes), make([]float32, lanes*p.Width)
		var last []float32
		return func(actions, observations []float32) {
			for lane := range lanes {
				row, observation := rows[lane*p.Width:][:p.Width], observations[lane*observed:]
				if last == nil {
					p.Begin(row, observation)
				} else {
					p.Advance(row, last[lane*width:], observation)
				}
				p.Load(through.Input(), lane, row)
			}
			through.forward(p.parameters)
			for lane := range lanes {
				for i, h := range p.heads {
					var random *gym.Stream
					if sampleLooks && p.Action.Fields[i].Role == gym.RoleLook {
						random = &streams[lane]
					}
					_, actions[lane*width+i] = h.draw(through.column(lane), random)
				}
			}
			last = append(last[:0], actions...)
		}
	}
}
