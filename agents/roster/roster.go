// Package roster lists peekgym's own agents.
package roster

import (
	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/measure"
	"github.com/peekgym/peekgym/agents/optimal"
	"github.com/peekgym/peekgym/agents/pg"
	"github.com/peekgym/peekgym/agents/qlearn"
)

// All returns the built-in agents.
func All() agents.Roster {
	return agents.Roster{
		agents.Random, optimal.Agent, clock, qlearn.Agent, qlearn.Gaussian, measure.AMRL, measure.ATM, measure.Dyna,
		pg.TRPO, pg.PPO,
	}
}

var clock = agents.Agent{Name: "clock", Doc: "Looks at the best fixed period", New: optimal.NewClock}
