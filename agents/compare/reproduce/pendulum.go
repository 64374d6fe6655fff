package reproduce

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/learners/pg"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/parallel"
)

const episodesPerPolicy = 200

var scenarios = []struct {
	name, id string
	options  gym.Options
	claims   []claim
}{
	free:    {"free looks", "Pendulum-v0", nil, nil},
	noisy:   {"A", "PendulumNoise-v0", nil, noiseClaims},
	aged:    {"B, with the age", "PendulumSkip-v0", nil, skipClaims},
	literal: {"B, literal", "PendulumSkip-v0", gym.Options{"show_age": false}, skipClaims},
}

const (
	free = iota
	noisy
	aged
	literal
)

// Scenario holds a policy's measures for each training seed.
type Scenario struct {
	Name  string     `json:"name"`
	Seeds []Measures `json:"seeds"`
	// episodes are the first seed's.
	episodes []episode
}

// PendulumResult is the result of reproducing Koseoglu and Ozcelikkale.
type PendulumResult struct {
	Scenarios []Scenario `json:"scenarios"`
	Claims    []Claim    `json:"claims"`
}

// Pendulum trains TRPO with the paper's settings, and any changes, on each scenario with each seed.
func Pendulum(ctx context.Context, catalog gym.Catalog, seeds int, changes gym.Options, progress func(started, all int)) (*PendulumResult, error) {
	r := new(PendulumResult)
	for _, s := range scenarios {
		r.Scenarios = append(r.Scenarios, Scenario{Name: s.name, Seeds: make([]Measures, seeds)})
	}
	var group errgroup.Group
	group.SetLimit(parallel.Cores())
	for which := range scenarios {
		for seed := range seeds {
			group.Go(func() error {
				progress(which*seeds+seed+1, len(scenarios)*seeds)
				episodes, err := trainAndRecord(ctx, catalog, which, uint64(seed), gym.Merge(gym.Options{"preset": "paper"}, changes))
				if err != nil {
					return err
				}
				r.Scenarios[which].Seeds[seed] = measure(episodes)
				if seed == 0 {
					r.Scenarios[which].episodes = episodes
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for which, s := range scenarios {
		for _, c := range s.claims {
			tested := Claim{Scenario: s.name, Says: c.says, Test: c.test}
			for seed, m := range r.Scenarios[which].Seeds {
				tested.Holds = append(tested.Holds, c.judge(m, r.Scenarios[free].Seeds[seed]))
			}
			r.Claims = append(r.Claims, tested)
		}
	}
	return r, nil
}

func trainAndRecord(ctx context.Context, catalog gym.Catalog, which int, seed uint64, changes gym.Options) ([]episode, error) {
	task, err := catalog.Task(scenarios[which].id, scenarios[which].options)
	if err != nil {
		return nil, err
	}
	trained, err := pg.TRPO.Train(ctx, agents.Run{Source: agents.Local(task), Seed: seed}, changes)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	policy, err := agents.Roster{pg.TRPO}.Policy(trained, task)
	if err != nil {
		return nil, err
	}
	return record(task, policy, episodesPerPolicy)
}
