package pg

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

type fixture struct {
	*trustRegion
	collector *collector
	random    *gym.Stream
}

// Between them, these have Gaussian heads, categorical ones, and heads that a plan leaves unused.
var tasks = map[string]gym.Options{
	"PendulumSkip-v0": nil, "ChainInterval-v0": {"max_interval": 5}, "Pendulum-v1": {"sensing": "plan", "max_interval": 3},
}

func prepare(t *testing.T, id string, options gym.Options) fixture {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	trainer, err := TRPO.Trainer(task, gym.Options{"hidden": []int{6, 5}, "batch": 200, "lanes": 10, "damping": 0, "horizon": 7})
	require.NoError(t, err)
	s, run := trainer.(*TRPOSettings), &agents.Run{Source: agents.Local(task), Random: 1}
	s.History = 1
	p, err := s.newPolicy(task)
	require.NoError(t, err)
	for i := range p.parameters {
		p.parameters[i] = float32(0.3 * run.Random.Normal())
	}
	c, err := newCollector(run, p, &s.Settings)
	require.NoError(t, err)
	for _, advance := range []func() (bool, error){newWarmUp(c).advance, c.collect} {
		for finished := false; !finished; {
			finished, err = advance()
			require.NoError(t, err)
		}
	}
	for i := range c.advantages {
		c.advantages[i] = run.Random.Normal()
	}
	return fixture{newTrustRegion(s, p), c, &run.Random}
}

func (f fixture) direction() []float32 {
	v := make([]float32, len(f.policy.parameters))
	for i := range v {
		v[i] = float32(f.random.Normal() / math.Sqrt(float64(len(v))))
	}
	return v
}

func (f fixture) gradient(r *rollout, bonus float64) (gradient []float32, objective float64) {
	for n := range f.chunks {
		f.addGradient(r, n, bonus)
	}
	return slices.Clone(f.sum), f.baseline
}

func (f fixture) fisher(r *rollout, v []float32) []float32 {
	for n := range f.chunks {
		f.addFisher(r, n, v)
	}
	return slices.Clone(f.sum)
}

// at measures the objective and the divergence some way along a direction.
func (f fixture) at(v []float32, distance, bonus float64) (objective, divergence float64) {
	copy(f.candidate, f.policy.parameters)
	vec.AddScaled(f.candidate, float32(distance), v)
	for n := range f.chunks {
		f.addTrial(&f.collector.rollout, n, bonus)
	}
	return f.objective, f.divergence
}

func TestGradientsAndFisherProductsAgreeWithFiniteDifferences(t *testing.T) {
	const h, bonus = 0.02, 0.3
	for id, options := range tasks {
		f := prepare(t, id, options)
		gradient, _ := f.gradient(&f.collector.rollout, bonus)
		curvature := func(v []float32) float64 {
			_, ahead := f.at(v, h, 0)
			_, behind := f.at(v, -h, 0)
			return (ahead + behind) / (h * h)
		}
		for range 8 {
			u, v := f.direction(), f.direction()
			ahead, _ := f.at(v, h, bonus)
			behind, _ := f.at(v, -h, bonus)
			require.InDelta(t, (ahead-behind)/(2*h), vec.Dot(gradient, v), 1e-4, id)

			sum := slices.Clone(u)
			vec.AddScaled(sum, 1, v)
			require.InDelta(t, (curvature(sum)-curvature(u)-curvature(v))/2, vec.Dot(u, f.fisher(&f.collector.rollout, v)), 5e-4, id)
			require.InEpsilon(t, curvature(v), vec.Dot(v, f.fisher(&f.collector.rollout, v)), 0.01, id)
		}
	}
}

func TestAStepImprovesAndKeepsItsBound(t *testing.T) {
	for id, options := range tasks {
		for _, bound := range []float64{0.000193, 0.01, 0.5} {
			f := prepare(t, id, options)
			f.MaxKL, f.Damping, f.Entropy = bound, 0.001, 0
			_, before := f.gradient(&f.collector.rollout, 0)
			for finished := false; !finished; {
				finished = f.advance(&f.collector.rollout, 1)
			}
			after, divergence := f.at(f.direction(), 0, 0)
			require.Greater(t, after, before, id)
			require.LessOrEqual(t, divergence, bound, id)
			require.Greater(t, divergence, bound/10, id)
		}
	}
}

func TestKnownAdvantages(t *testing.T) {
	r := rollout{
		lanes: 1, values: []float64{1, 2, 3, 4, 5, 6, 10}, advantages: make([]float64, 5), returns: make([]float64, 5),
		decisions: []decision{
			{reward: 1, discount: 0.5, next: 1},
			{reward: 2, discount: 0.25, next: 6, ends: true}, // Cut off after two ticks: it bootstraps from the last sight.
			{reward: 3, discount: 0, next: 3, ends: true},
			{reward: 9, discount: 0.5, next: 6, ends: true, void: true},
			{reward: 1, discount: 0.5, next: 5},
		},
	}
	r.estimate(0.8)
	require.InDeltaSlice(t, []float64{1 + 0.5*(0.2*2+0.8*4.5), 4.5, 3, 4, 4}, r.returns, 1e-12)
}

func TestTheCollectorDiscountsByTicks(t *testing.T) {
	c := prepare(t, "ChainInterval-v0", gym.Options{"max_interval": 5, "max_ticks": 0}).collector
	cuts := 0
	for i, d := range c.decisions {
		require.InDelta(t, math.Pow(0.95, float64(c.drawsOf(i)[1]+1)), d.discount, 1e-12)
		if d.ends {
			require.GreaterOrEqual(t, d.next, len(c.decisions)+c.lanes, "an episode that is cut off has a row of its own")
			cuts++
		}
		// The next row remembers the observation that this decision answered.
		require.Equal(t, c.row(i)[:5], c.row(d.next)[c.width-5:])
	}
	require.Positive(t, cuts)
}
