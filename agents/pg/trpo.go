package pg

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/vec"
)

// TRPO is trust region policy optimisation (Schulman et al. 2015).
var TRPO = agents.Agent{
	Name: "trpo", Learns: true, Doc: "Trust region policy optimisation, for any task; preset=paper is Koseoglu and Ozcelikkale's",
	New: func(task *gym.Task) (agents.Trainer, error) {
		s := &TRPOSettings{Settings: common(task), Preset: "tuned", MaxKL: 0.01, Damping: 0.01, Iterations: 10}
		s.Epochs, s.Minibatch, s.CriticRate = 10, 128, 3e-3
		return s, nil
	},
}

// TRPOSettings are those of TRPO.
type TRPOSettings struct {
	Preset string `json:"preset" doc:"paper makes Table 1 of the 2020 paper the defaults" oneof:"tuned paper"`
	Settings
	MaxKL      float64 `json:"max_kl" doc:"the largest mean divergence of one update" above:"0"`
	Damping    float64 `json:"damping" doc:"what is added to the Fisher matrix's diagonal" min:"0"`
	Iterations int     `json:"cg_iterations" doc:"steps of conjugate gradient" min:"1" max:"1000"`
}

// ApplyPreset implements agents.Presets. What Table 1 leaves out is as in Stable Baselines, which the paper used.
func (s *TRPOSettings) ApplyPreset() {
	if s.Preset == "paper" {
		s.Damping, s.Entropy, s.Discount, s.Lambda, s.MaxKL = 2.35e-5, 0.01118, 0.98, 0.9, 0.000193
		s.Batch, s.Epochs, s.CriticRate = 1024, 10, 0.00428
		s.Steps, s.Lanes, s.History, s.Anneal, s.Minibatch, s.Iterations, s.MaxNorm = 700_000, 16, 0, false, 128, 10, 1e9
		s.Horizon, s.Deviation = 0, 0.5
	}
}

// Train implements agents.Trainer.
func (s *TRPOSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	return s.train(ctx, run, func(p *policy, samples int) rule { return newTrustRegion(s, p, samples).update })
}

// trustRegion keeps the whole batch's pass through the policy as it was, in chunks.
type trustRegion struct {
	*TRPOSettings
	policy  *policy
	samples [][]int
	before  []*pass
	trial   *pass
	// weight is that of one sample in a mean.
	weight float64
}

func newTrustRegion(s *TRPOSettings, p *policy, samples int) *trustRegion {
	t := &trustRegion{TRPOSettings: s, policy: p, trial: p.newPass(chunk), weight: 1 / float64(samples)}
	order := make([]int, samples)
	for i := range order {
		order[i] = i
	}
	for part := range slices.Chunk(order, chunk) {
		t.samples, t.before = append(t.samples, part), append(t.before, p.newPass(chunk))
	}
	return t
}

func (t *trustRegion) update(r *rollout, pace float64) {
	p, bonus, bound := t.policy, pace*t.Entropy, pace*t.MaxKL
	gradient, objective := t.gradient(r, bonus)
	step := conjugateGradient(func(v []float32) []float32 { return t.fisher(r, v) }, gradient, t.Iterations)
	curvature := float64(vec.Dot(step, t.fisher(r, step)))
	if !(curvature > 0) {
		return
	}
	start, length := slices.Clone(p.parameters), math.Sqrt(2*bound/curvature)
	for range 10 {
		vec.AddScaled(p.parameters, float32(length), step)
		if now, divergence := t.measure(r, bonus); now > objective && divergence <= bound {
			return
		}
		copy(p.parameters, start)
		length *= 0.8
	}
}

// surrogate returns a chunk's share of the objective, and leaves its gradient in the pass's slopes.
func (t *trustRegion) surrogate(through *pass, r *rollout, samples []int, bonus float64) (objective float64) {
	t.policy.forward(through, r, samples)
	for k, i := range samples {
		c := through.column(k)
		gain := t.weight * t.policy.ratio(c, r, i) * r.advantages[i]
		objective += gain + t.weight*bonus*t.policy.ascend(c, r.drawsOf(i), gain, t.weight*bonus)
	}
	return objective
}

// gradient returns the objective's gradient and value, and makes the present policy the trust region's centre.
func (t *trustRegion) gradient(r *rollout, bonus float64) (gradient []float32, objective float64) {
	gradient = make([]float32, len(t.policy.parameters))
	for n, through := range t.before {
		objective += t.surrogate(through, r, t.samples[n], bonus)
		through.backward(gradient, t.policy.parameters)
	}
	return gradient, objective
}

// measure returns the present policy's objective, and its mean divergence from the centre.
func (t *trustRegion) measure(r *rollout, bonus float64) (objective, divergence float64) {
	for n, before := range t.before {
		objective += t.surrogate(t.trial, r, t.samples[n], bonus)
		for k, i := range t.samples[n] {
			for _, h := range t.policy.used(r.drawsOf(i)) {
				divergence += t.weight * h.divergence(before.column(k), t.trial.column(k))
			}
		}
	}
	return objective, divergence
}

// fisher multiplies v by the damped Fisher matrix at the centre, which is the divergence's curvature there.
func (t *trustRegion) fisher(r *rollout, v []float32) []float32 {
	p, product := t.policy, make([]float32, len(v))
	vec.AddScaled(product, float32(t.Damping), v)
	logDirection := v[p.network.Size():]
	for n, through := range t.before {
		through.Tangent(v, p.parameters)
		for k := range chunk {
			used := 0
			if k < len(t.samples[n]) {
				used = len(p.used(r.drawsOf(t.samples[n][k])))
			}
			for i, h := range p.heads {
				if i < used {
					h.fisher(through.column(k), logDirection, t.weight)
				} else {
					h.fisher(through.column(k), logDirection, 0)
				}
			}
		}
		through.backward(product, p.parameters)
	}
	return product
}

// conjugateGradient approximates the x for which multiply(x) is b.
func conjugateGradient(multiply func([]float32) []float32, b []float32, iterations int) []float32 {
	x, residual, direction := make([]float32, len(b)), slices.Clone(b), slices.Clone(b)
	for size := vec.Dot(b, b); iterations > 0 && size > 1e-12; iterations-- {
		product := multiply(direction)
		step := size / vec.Dot(direction, product)
		vec.AddScaled(x, step, direction)
		vec.AddScaled(residual, -step, product)
		next := vec.Dot(residual, residual)
		vec.Scale(direction, next/size)
		vec.AddScaled(direction, 1, residual)
		size = next
	}
	return x
}
