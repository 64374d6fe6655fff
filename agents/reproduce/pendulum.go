package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/pg"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/markdown"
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
	failures := make([]error, seeds*len(scenarios))
	parallel.NewTeam(parallel.Cores(), func(_, job int) {
		progress(job+1, len(failures))
		which, seed := job/seeds, job%seeds
		episodes, err := trainAndRecord(ctx, catalog, which, uint64(seed), gym.Merge(gym.Options{"preset": "paper"}, changes))
		if failures[job] = err; err == nil {
			r.Scenarios[which].Seeds[seed] = measure(episodes)
		}
		if seed == 0 {
			r.Scenarios[which].episodes = episodes
		}
	}).Run(len(failures))
	for which, s := range scenarios {
		for _, c := range s.claims {
			tested := Claim{Scenario: s.name, Says: c.says, Test: c.test}
			for seed, m := range r.Scenarios[which].Seeds {
				tested.Holds = append(tested.Holds, c.holds(m, r.Scenarios[free].Seeds[seed]))
			}
			r.Claims = append(r.Claims, tested)
		}
	}
	return r, cmp.Or(failures...)
}

func trainAndRecord(ctx context.Context, catalog gym.Catalog, which int, seed uint64, changes gym.Options) ([]episode, error) {
	task, err := catalog.Task(scenarios[which].id, scenarios[which].options)
	twin, twinErr := catalog.Task(scenarios[free].id, nil)
	if err := cmp.Or(err, twinErr); err != nil {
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
	return record(task, twin, policy, episodesPerPolicy)
}

// Markdown writes the result for people.
func (r *PendulumResult) Markdown() string {
	numbers := [][]string{{"scenario", "task return", "looks", "ticks to upright", "share that end upright", "the paper's one episode"}}
	paper := []string{free: "200 looks, 43 ticks", aged: "", literal: "101 looks, 47 ticks"}
	for which, s := range r.Scenarios {
		over := func(of func(Measures) float64) string {
			var samples []float64
			for _, m := range s.Seeds {
				samples = append(samples, of(m))
			}
			return agents.EstimateOf(samples).String()
		}
		numbers = append(numbers, []string{
			s.Name, over(func(m Measures) float64 { return m.TaskReturn }), over(func(m Measures) float64 { return m.Looks }),
			over(func(m Measures) float64 { return m.Upright }), over(func(m Measures) float64 { return m.Balanced }), paper[which],
		})
	}
	claims := [][]string{{"scenario", "the paper says", "our test", "verdict"}}
	for _, c := range r.Claims {
		passed := len(slices.DeleteFunc(slices.Clone(c.Holds), func(holds bool) bool { return !holds }))
		verdict := "mixed"
		if 5*passed >= 4*len(c.Holds) {
			verdict = "holds"
		} else if 5*passed <= len(c.Holds) {
			verdict = "does not hold"
		}
		claims = append(claims, []string{c.Scenario, c.Says, c.Test, fmt.Sprintf("%s: %d of %d seeds", verdict, passed, len(c.Holds))})
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Koseoglu and Ozcelikkale (2020)\n\nTRPO with the paper's Table 1, on %d episodes, with 95%% intervals over %d training seeds.\n",
		episodesPerPolicy, len(r.Scenarios[free].Seeds))
	fmt.Fprintf(&text, "Upright means within %g radians to the end. In Scenario A a look counts by its accuracy, 1 - beta.\n", uprightAngle)
	fmt.Fprintf(&text, "The literal Scenario B hides the sample's age, so its looks are drawn, not greedy.\n\n%s\n%s", markdown.Table(numbers), markdown.Table(claims))
	return text.String()
}
