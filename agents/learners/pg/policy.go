package pg

import (
	"cmp"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/neural"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
	"github.com/peekgym/peekgym/internal/vec"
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
	// bonusShares weighs the entropy of each head.
	bonusShares []float64
	// predictor may be nil.
	predictor *predictor
	// observed is the width of the task's own observation. limit is its ticks, or 0 if the policy does not count them.
	observed, limit int
}

// layOut returns a policy without its parameters, and their number.
func (s *Settings) layOut(task *gym.Task) (*policy, int) {
	p := &policy{Inputs: neural.NewInputs(task, s.History), observed: task.Sight.Observation.Width()}
	if s.Predict && canPredict(task) {
		p.Inputs, p.predictor = neural.NewInputs(withOwnFields(task, s.CountTicks), s.History), newPredictor(task)
		if s.CountTicks {
			p.limit = min(cmp.Or(task.Rules.MaxTicks, math.MaxInt), cmp.Or(task.Rules.MaxDecisions, math.MaxInt))
		}
	}
	rows, gaussians := 0, 0
	for _, f := range p.Action.Fields {
		h := categorical{rows, int(f.High-f.Low) + 1, f.Low, 1}
		switch {
		case !p.Action.Continuous() || f.Role == gym.RoleTicks:
		case f.Role == gym.RoleLook:
			h.count, h.step = 2, f.High-f.Low
		case f.Role == gym.RoleBeta && p.predictor != nil:
			// With a predictor, what pays is mostly an exact look or none, which a Gaussian cannot mix.
			h.count, h.step = 5, 0.25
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
	for _, f := range p.Action.Fields {
		share := 1.0
		if f.Role != "" {
			share = s.LookEntropy
		}
		p.bonusShares = append(p.bonusShares, share)
	}
	p.network = slices.Concat([]int{p.Width}, s.Hidden, []int{rows})
	return p, p.network.Size() + gaussians
}

func (p *policy) initialise(deviation, sharpness float64, random *gym.Stream) {
	p.network.Initialise(p.parameters, 0.01, random)
	sharpen(p.network, p.parameters, sharpness)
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

// sharpen steepens the first layer, and spreads its units' centres, so that a network can learn abrupt switches sooner.
func sharpen(network nn.Network, parameters []float32, factor float64) {
	if factor == 1 {
		return
	}
	first := network.Layer(parameters, 0)
	for i := range first.Rows {
		row := first.Row(i)
		row[len(row)-1] = float32(2*i)/float32(first.Rows) - 1
		vec.Scale(row, float32(factor))
	}
}

// capDeviations keeps each Gaussian's at or below a limit.
func (p *policy) capDeviations(most float64) {
	for i := p.network.Size(); i < len(p.parameters); i++ {
		p.parameters[i] = min(p.parameters[i], float32(math.Log(most)))
	}
}

// rein adds to c's slopes a pull on each mean that lies well outside its field. Out there a draw is clipped,
// so nothing else would stop it, and the policy would come to chatter between the bounds.
func (p *policy) rein(c column, draws []float32, weight float64) {
	const free = 1.2
	for _, h := range p.used(draws) {
		if g, ok := h.(gaussian); ok {
			mean := c.at(g.row)
			*c.slopeAt(g.row) += float32(weight * (mean - min(max(mean, -free), free)))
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
		entropy += h.ascend(c, draws[i], weight, bonus*p.bonusShares[i])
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
	if p.predictor != nil {
		p.predictor.save(tensors)
	}
	return tensors
}

func (p *policy) restore(tensors agents.Tensors) error {
	if err := p.Restore(tensors, p.network, p.parameters); err != nil {
		return err
	}
	logDeviation, err := tensors.Take("log_std", len(p.parameters)-p.network.Size())
	copy(p.parameters[p.network.Size():], logDeviation)
	if err == nil && p.predictor != nil {
		return p.predictor.restore(tensors)
	}
	return err
}

// play takes the likeliest action, but draws the look if sampleLooks is set. With a predictor, it looks at the median time.
func (p *policy) play(sampleLooks bool) agents.Policy {
	return func(streams []gym.Stream) agents.Actor {
		lanes, width := len(streams), p.Action.Width()
		through, follower := p.newPass(lanes), p.newFollower(lanes)
		var last []float32
		unlooked := slices.Repeat([]float64{1}, lanes)
		return func(actions, observations []float32) {
			if last != nil {
				follower.foresee(last)
			}
			for lane := range lanes {
				observation := observations[lane*p.observed:]
				if last == nil {
					follower.begin(lane, observation)
				} else {
					follower.advance(lane, last[lane*width:], observation)
				}
				p.Load(through.Input(), lane, follower.row(lane))
			}
			through.forward(p.parameters)
			for lane := range lanes {
				for i, h := range p.heads {
					var random *gym.Stream
					if sampleLooks && p.Action.Fields[i].Role == gym.RoleLook {
						random = &streams[lane]
					}
					_, actions[lane*width+i] = h.draw(through.column(lane), random)
					if look, ok := h.(categorical); ok && p.predictor != nil && random == nil && p.Action.Fields[i].Role == gym.RoleLook {
						actions[lane*width+i] = look.atMedian(through.column(lane), &unlooked[lane])
					}
				}
			}
			last = append(last[:0], actions...)
		}
	}
}
