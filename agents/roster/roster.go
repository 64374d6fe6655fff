// Package roster lists peekgym's own agents.
package roster

import (
	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/clock"
	"github.com/peekgym/peekgym/agents/learners/measure"
	"github.com/peekgym/peekgym/agents/learners/model"
	"github.com/peekgym/peekgym/agents/learners/pg"
	"github.com/peekgym/peekgym/agents/learners/qlearn"
	"github.com/peekgym/peekgym/agents/learners/replay"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/agents/solvers/planner"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// All returns the built-in agents.
func All() agents.Roster {
	return agents.Roster{
		agents.Random, optimal.Agent, bestClock, qlearn.Agent, qlearn.Gaussian, measure.AMRL, measure.ATM, measure.Dyna, model.Agent,
		pg.TRPO, pg.PPO, replay.DQN, replay.SAC, planner.Agent,
	}
}

// bestClock is exact where the task's model allows, and is otherwise learnt.
var bestClock = agents.Agent{
	Name: "clock", Doc: "Looks at the best fixed period", Revision: "0.2.0", Otherwise: new(clock.Of(pg.PPO)),
	New: func(task *gym.Task) (agents.Trainer, error) {
		if tabular.Whole(task.Dynamics) != nil {
			return optimal.NewClock(task)
		}
		return planner.NewClock(task)
	},
}
