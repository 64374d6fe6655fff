// Package envs lists peekgym's own tasks.
package envs

import (
	"github.com/peekgym/peekgym/envs/cartpole"
	"github.com/peekgym/peekgym/envs/chain"
	"github.com/peekgym/peekgym/envs/lake"
	"github.com/peekgym/peekgym/envs/measuring"
	"github.com/peekgym/peekgym/envs/modelfile"
	"github.com/peekgym/peekgym/envs/pendulum"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/sense"
)

// Catalog returns the built-in tasks, with every rule for looking.
func Catalog() gym.Catalog {
	return gym.Catalog{Sensings: sense.All(), Entries: []gym.Entry{
		{ID: "Pendulum-v1", Config: pendulum.V1, RenderFPS: 30, Tuning: pendulum.Tuning, Doc: "Gymnasium's pendulum: swing it up and balance it"},
		{ID: "Pendulum-v0", Config: pendulum.V0, RenderFPS: 30, Tuning: pendulum.Tuning, Doc: "The older pendulum that Koseoglu and Ozcelikkale (2020) used"},
		{ID: "PendulumNoise-v0", Config: pendulum.V0, RenderFPS: 30, Tuning: pendulum.Tuning, Doc: "Their Scenario A: choose how noisy each look is",
			Defaults: gym.Options{"sensing": "noise", "cost": 1, "pricing": "bonus"}},
		{ID: "PendulumSkip-v0", Config: pendulum.V0, RenderFPS: 30, Tuning: pendulum.Tuning, Doc: "Their Scenario B: look or miss on each tick",
			Defaults: gym.Options{"sensing": "skip", "cost": 0.1, "pricing": "bonus"}},
		{ID: "PendulumGust-v0", Config: pendulum.V1, RenderFPS: 30, Tuning: pendulum.Tuning, Doc: "Look or miss in gusts of wind, where a model cannot replace looking",
			Defaults: gym.Options{"gust": 0.1, "sensing": "skip", "cost": 0.5}},
		{ID: "Chain-v0", Config: chain.New, Doc: "The five-state chain of Hansen and Cohen (1993)"},
		{ID: "ChainInterval-v0", Config: chain.New, Doc: "Their monitoring problem: choose the ticks until the next look",
			Defaults: gym.Options{"sensing": "interval", "cost": 1, "fee_timing": "start"}},
		{ID: "ChainDrift-v0", Config: chain.NewDrift, Doc: "That problem when the chain may turn rough, which no look shows",
			Defaults: gym.Options{"sensing": "interval", "cost": 1}},
		{ID: "Tabular-v0", Config: modelfile.New, Doc: "Your own Markov decision process, given as the option model",
			Example: gym.Options{"model": modelfile.Example}},
		{ID: "FrozenLake-v1", Config: lake.New, Doc: "Gymnasium's frozen lake: cross the ice, and miss the holes",
			RenderFPS: 4, RewardThreshold: new(0.7)},
		{ID: "MeasuringValue-v0", Config: measuring.New, Doc: "Krale, Simao and Jansen's task, in which one look decides whether to try again"},
		{ID: "CartPole-v1", Config: cartpole.New, Doc: "Gymnasium's cart and pole: push left or right to keep it up",
			RenderFPS: 50, RewardThreshold: new(475.0)},
		{ID: "CartPoleNoise-v0", Config: cartpole.NewNoisy, Doc: "That pole behind so much noise that it falls unless accuracy is bought",
			RenderFPS: 50, Tuning: cartpole.NoisyTuning, Defaults: gym.Options{"sensing": "noise", "cost": 0.2}},
	}}
}
