package replay

import (
	"math"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/memory"
	"github.com/peekgym/peekgym/internal/nn"
	"github.com/peekgym/peekgym/internal/vec"
)

const (
	// A log deviation is middle + reach·tanh(output), and the output begins at firstOutput.
	middle, reach, firstOutput = -2, 3, 0.7
	// squashFloor keeps the log of tanh's slope finite.
	squashFloor = 1e-5
)

// entropies holds a number for the continuous fields' entropy, and one for the discrete fields'.
type entropies struct{ levels, choice float64 }

// soft is SAC's rule.
type soft struct {
	*SACSettings
	policy  *policy
	actor   *nn.Pass
	adam    *nn.Adam
	critics []*critic
	units   units
	// temperature is in the critics' units.
	temperature entropies

	// A batch's levels are tanh(mean + noise). bounded is the tanh of the outputs that set the deviations.
	levels, noise, bounded vec.Matrix
	// surprise is minus the log density of each column's levels.
	surprise []float64
	// levelSlopes is the loss's gradient at the levels, and oneSlope one critic's part of it.
	levelSlopes, oneSlope vec.Matrix
	// outputs and slopes are the critics'.
	outputs, slopes          []vec.Matrix
	targets, chances, losses []float64
}

func newSoft(s *SACSettings, p *policy) *soft {
	matrix := func() vec.Matrix { return newMatrix(len(p.continuous), s.Batch) }
	r := &soft{
		SACSettings: s, policy: p, actor: p.networks[0].NewPass(s.Batch), adam: nn.NewAdam(p.networks[0].Size()),
		temperature: entropies{s.Temperature, s.Temperature},
		levels:      matrix(), noise: matrix(), bounded: matrix(), levelSlopes: matrix(), oneSlope: matrix(),
		surprise: make([]float64, s.Batch), targets: make([]float64, s.Batch), chances: make([]float64, p.choices), losses: make([]float64, p.choices),
	}
	network := s.criticNetwork(p)
	for range s.Critics {
		c := newCritic(network, memory.Make[float32](network.Size()), p.choices, s.Batch)
		r.critics, r.outputs, r.slopes = append(r.critics, c), append(r.outputs, c.Output()), append(r.slopes, c.Slope())
	}
	return r
}

// softFootprint leaves out the critics.
func softFootprint(p *policy, batch int) int {
	actor := p.networks[0]
	return actor.PassFootprint(batch) + nn.AdamFootprint(actor.Size()) + (batch+vec.Lanes)*(5*4*len(p.continuous)+2*8) + 2*8*p.choices
}

func (r *soft) parts() []any {
	parts := append(r.adam.Parts(), &r.policy.parameters, &r.units, &r.temperature)
	for _, c := range r.critics {
		parts = append(parts, c.parts()...)
	}
	return parts
}

func (r *soft) start(u units, random *gym.Stream) {
	r.units = u
	p := r.policy
	initialise(r.actor.Network, p.parameters[0], random)
	last := r.actor.Layer(p.parameters[0], r.actor.Layers()-1)
	for k := p.choices + len(p.continuous); k < last.Rows; k++ {
		last.Row(k)[last.Columns-1] = firstOutput
	}
	for _, c := range r.critics {
		c.start(random)
	}
}

func (r *soft) explore(p *player, lane int, run *agents.Run) (strays bool) {
	p.drawChoice(lane, &run.Random)
	output, levels := p.passes[0].Output(), p.levelsOf(lane)
	for k := range levels {
		deviation := math.Exp(middle + reach*math.Tanh(at(output, p.choices+len(levels)+k, lane)))
		levels[k] = float32(math.Tanh(at(output, p.choices+k, lane) + deviation*run.Random.Normal()))
	}
	return false
}

// propose runs the actor, and draws levels for each column.
func (r *soft) propose(inputs vec.Matrix, random *gym.Stream) {
	copy(r.actor.Input().Data, inputs.Data)
	r.actor.Forward(r.policy.parameters[0])
	output, first := r.actor.Output(), r.policy.choices
	copy(r.bounded.Data, output.Data[(first+r.levels.Rows)*output.RowStride:])
	vec.Tanh(r.bounded.Data)
	clear(r.surprise)
	for k := range r.levels.Rows {
		levels, noise, bounded := r.levels.Row(k), r.noise.Row(k), r.bounded.Row(k)
		copy(levels, output.Row(first+k))
		for i := range r.surprise {
			z, logDeviation := random.Normal(), middle+reach*float64(bounded[i])
			noise[i] = float32(z * math.Exp(logDeviation))
			levels[i] += noise[i]
			r.surprise[i] += z*z/2 + logDeviation
		}
		vec.Tanh(levels)
		for i := range r.surprise {
			r.surprise[i] += math.Log(math.Sqrt2 * math.SqrtPi * (1 - float64(levels[i]*levels[i]) + squashFloor))
		}
	}
}

// least returns the lowest of the critics' values, and whose it is.
func (r *soft) least(choice, column int) (value float64, critic int) {
	value = at(r.outputs[0], choice, column)
	for k := 1; k < len(r.outputs); k++ {
		if other := at(r.outputs[k], choice, column); other < value {
			value, critic = other, k
		}
	}
	return value, critic
}

func (r *soft) learn(x *batch, pace float64, random *gym.Stream) {
	aim := entropies{r.Entropy * float64(r.levels.Rows), pace * r.ChoiceEntropy * math.Log(float64(r.policy.choices))}
	r.setTargets(x, aim, random)
	r.units.standardise(r.targets, r.critics...)
	for _, c := range r.critics {
		c.fit(x, x.choices, r.targets, pace*r.Rate, r.Tau)
	}
	_, entropy := r.addActorGradient(x, random)
	r.adam.Descend(r.policy.parameters[0], pace*r.ActorRate, maxNorm)
	r.temperature.levels = r.adjust(r.temperature.levels, aim.levels-entropy.levels)
	r.temperature.choice = r.adjust(r.temperature.choice, aim.choice-entropy.choice)
}

// adjust raises a temperature whose entropy falls short of its aim.
func (r *soft) adjust(temperature, shortfall float64) float64 {
	const coldest, hottest = 1e-5, 10
	return min(max(temperature*math.Exp(r.TemperatureRate*min(max(shortfall, -1), 1)), coldest), hottest)
}

// setTargets counts only the entropy beyond its aim. Or it would pay to make more decisions, by short intervals or by never ending.
func (r *soft) setTargets(x *batch, aim entropies, random *gym.Stream) {
	r.propose(x.after, random)
	for _, c := range r.critics {
		c.evaluate(c.target, x.after, r.levels)
	}
	logits := r.actor.Output()
	for i := range r.targets {
		soft := r.temperature.levels*(r.surprise[i]-aim.levels) - r.temperature.choice*aim.choice
		logSum := softmax(r.chances, logits, i)
		for k, chance := range r.chances {
			value, _ := r.least(k, i)
			soft += chance * (value - r.temperature.choice*(at(logits, k, i)-logSum))
		}
		r.targets[i] = x.rewards[i] + x.discounts[i]*r.units.value(soft)
	}
}

// addActorGradient is that of minus the mean soft value: exact over the choices, and through one draw of the levels.
func (r *soft) addActorGradient(x *batch, random *gym.Stream) (loss float64, entropy entropies) {
	r.propose(x.before, random)
	for _, c := range r.critics {
		c.evaluate(c.parameters, x.before, r.levels)
		clear(c.Slope().Data)
	}
	logits, slopes, weight := r.actor.Output(), r.actor.Slope(), 1/float64(r.Batch)
	for i, surprise := range r.surprise {
		logSum, mean := softmax(r.chances, logits, i), 0.0
		for k, chance := range r.chances {
			value, lowest := r.least(k, i)
			r.critics[lowest].addSlope(r.slopes[lowest], k, i, -weight*chance)
			logChance := at(logits, k, i) - logSum
			r.losses[k] = r.temperature.choice*logChance - value
			mean += chance * r.losses[k]
			entropy.choice -= weight * chance * logChance
		}
		for k, chance := range r.chances {
			slopes.Data[k*slopes.RowStride+i] = float32(weight * chance * (r.losses[k] - mean))
		}
		entropy.levels += weight * surprise
		loss += weight * (mean - r.temperature.levels*surprise)
	}
	if r.levels.Rows > 0 {
		r.setLevelSlopes(weight * r.temperature.levels)
	}
	r.actor.Backward(r.adam.Gradient, r.policy.parameters[0])
	return loss, entropy
}

// setLevelSlopes carries the critics' slopes back to the actor's outputs. bonus is the weight of a column's surprise.
func (r *soft) setLevelSlopes(bonus float64) {
	clear(r.levelSlopes.Data)
	for _, c := range r.critics {
		c.InputSlope(r.oneSlope, c.parameters)
		vec.AddScaled(r.levelSlopes.Data, 1, r.oneSlope.Data)
	}
	slopes, first, b := r.actor.Slope(), r.policy.choices, float32(bonus)
	for k := range r.levels.Rows {
		atMean, atDeviation := slopes.Row(first+k), slopes.Row(first+r.levels.Rows+k)
		atLevel, noise, bounded := r.levelSlopes.Row(k), r.noise.Row(k), r.bounded.Row(k)
		for i, level := range r.levels.Row(k)[:r.Batch] {
			squash := 1 - level*level
			atMean[i] = squash * (atLevel[i] + b*2*level/(squash+squashFloor))
			atDeviation[i] = (atMean[i]*noise[i] - b) * reach * (1 - bounded[i]*bounded[i])
		}
	}
}
