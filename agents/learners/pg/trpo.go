package pg

import (
	"context"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// TRPO is trust region policy optimisation (Schulman et al. 2015).
var TRPO = agents.Agent{
	Name: "trpo", Learns: true, Revision: "0.2.0", Doc: "Trust region policy optimisation, for any task; preset=paper is Koseoglu and Ozcelikkale's",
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
		s.Predict, s.CountTicks, s.PriceRamp, s.LookEntropy, s.LastDeviation, s.Sharpness = false, false, 0, 1, 0, 1
	}
}

// Train implements agents.Trainer.
func (s *TRPOSettings) Train(ctx context.Context, run *agents.Run) (agents.Tensors, error) {
	return s.train(ctx, run, func(p *policy) rule { return newTrustRegion(s, p) })
}

// Footprint implements agents.Footprinter.
func (s *TRPOSettings) Footprint(task *gym.Task) (bytes, policyValues int) {
	// The sum, the candidate, and the solver's three.
	const vectors = 5
	p, size := s.layOut(task)
	passes := (s.samples()+chunk-1)/chunk + 1
	// The allocator rounds each of these up, by as much as a quarter.
	kept := passes * p.network.PassFootprint(chunk) * 5 / 4
	return s.footprint(task) + kept + vectors*4*size + 8*s.samples(), size
}
