package belief

import (
	"context"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
	"github.com/peekgym/peekgym/gym"
)

// Solution is the best policy found.
type Solution struct {
	Report
	policy *Policy
}

// Report is what a policy is worth, and what it owes that to.
type Report struct {
	dp.Summary
	// Stopped says why the search did: closed, budget, memory or interrupted.
	Stopped string `json:"stopped"`
	// Nodes is the size of the controller that earns StartValue.
	Nodes int `json:"nodes"`
	// The rest is nil if comparisons were not asked for, or do not apply.
	Graph     *Graph        `json:"graph"`
	Intervals *Intervals    `json:"by_belief,omitempty"`
	Sensors   []SensorWorth `json:"sensors,omitempty"`
	Regimes   []Trust       `json:"regimes,omitempty"`
	// Schedule says what BestClock buys, where there is a choice.
	Schedule []string `json:"schedule,omitempty"`
	// Unseeing is the value of the best policy found that learns nothing after the reset.
	Unseeing *float64 `json:"never_looking,omitempty"`

	title string
}

// Policy is the controller that earns the solution's value.
func (s *Solution) Policy() *Policy { return s.policy }

// answer is a result, with what its numbers mean.
type answer struct {
	*translation
	*pomdp.Result
}

func (q *question) solve(ctx context.Context, words *vocabulary, options pomdp.Options) (*answer, error) {
	t, err := q.translate(words)
	if err != nil {
		return nil, err
	}
	result, err := pomdp.Solve(ctx, &t.model, options)
	return &answer{t, result}, err
}

// Solve finds a policy and a bound. If ctx ends once there are both, it returns them, and says that it was interrupted.
func Solve(ctx context.Context, task *gym.Task, settings dp.Settings) (*Solution, error) {
	q, err := pose(task, settings)
	if err != nil {
		return nil, err
	}
	reserve := reusable{reserve: gym.ReserveOf(ctx)}
	options := pomdp.Options{Budget: settings.Budget, Enough: telling(settings.Progress)}
	if !settings.SkipClocks {
		options.Budget *= 1 - q.shareToCompare()
		options.Detailed, options.Probes = true, q.probes()
	}
	a, err := q.solve(reserve.anew(ctx), newVocabulary(), options)
	if err != nil {
		return nil, err
	}
	s := a.describe()
	if settings.SkipClocks {
		return s, nil
	}
	s.Graph, s.Intervals = a.graph(), a.intervals()
	if !settings.SkipUsage {
		s.Expected = a.usage()
	}
	c := comparer{question: q, ctx: ctx, reserve: &reserve, left: max(settings.Budget-a.Spent, settings.Budget*q.shareToCompare())}
	c.compare(s, a)
	return s, nil
}

func telling(progress func(lower, upper float64)) func(lower, upper float64) bool {
	return func(lower, upper float64) bool {
		if progress != nil {
			progress(lower, upper)
		}
		return false
	}
}

func (a *answer) describe() *Solution {
	s := &Solution{Report: Report{
		Summary: dp.Summary{
			Task: a.task.ID, Sensing: a.task.Rules.Sensing, Objective: a.Objective, MaxTicks: a.MaxTicks, Cap: a.Cap,
			StartValue: a.Value, UpperBound: a.UpperBound, Optimal: a.Stopped == pomdp.Closed,
		},
		Stopped: a.Stopped, title: a.task.Title(),
	}}
	s.adopt(a)
	return s
}

// adopt makes an answer's controller the solution's.
func (s *Solution) adopt(a *answer) {
	s.StartValue, s.UpperBound = a.Value, max(s.UpperBound, a.Value)
	s.Nodes, s.policy = len(a.Nodes)-1, a.policy()
	s.MaxInterval = 1
	if a.task.Sight.MultiTick {
		s.MaxInterval = s.policy.longestDecision()
		s.AtMaxInterval = s.MaxInterval == a.Cap && a.Cap != dp.Never
	}
}

// reusable lets solvers that run one after another share what they reserve.
type reusable struct {
	reserve gym.Reserve
	held    int
}

func (r *reusable) anew(ctx context.Context) context.Context {
	used := 0
	return gym.WithReserve(ctx, func(bytes int) error {
		if more := used + bytes - r.held; more > 0 {
			if err := r.reserve(more); err != nil {
				return err
			}
			r.held += more
		}
		used += bytes
		return nil
	})
}

func (a *answer) usage() *dp.Usage {
	if !a.Counted {
		return nil
	}
	u := &dp.Usage{Per: dp.PerDiscounted}
	if a.model.Discount == 1 {
		u.Per = dp.PerEpisode
	}
	for _, action := range dp.Labels(a.Model.Actions) {
		u.Actions = append(u.Actions, dp.Use{Action: action})
	}
	for _, node := range a.Nodes[1:] {
		played, visits := a.act(node), dp.Worth(node.Visits)
		_, ticks := a.weights(played.ticks)
		u.Ticks += visits * dp.Worth(ticks)
		u.Looks += visits * dp.Worth(a.feeWeight(played)*played.charged.looks)
		u.Fees += visits * dp.Worth(a.feeWeight(played)*played.charged.fee)
		u.Actions[played.control].Uses += visits
		u.Actions[a.follower(played.control)].Uses += visits * dp.Worth(ticks-1)
	}
	if a.Signal != nil {
		// As in an evaluation, each signal counts as a look.
		u.Looks = u.Ticks
	}
	return u
}

func (t *translation) act(node pomdp.Node) act { return t.acts[node.Phase][node.Move] }
