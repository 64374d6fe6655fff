package reproduce

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/agents/solvers/belief"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/envs/chain"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/markdown"
	"github.com/peekgym/peekgym/internal/printed"
)

// Doubt answers the question on which Hansen and Cohen end: how should doubt about the model change the rate of monitoring?
type Doubt struct {
	Task       string            `json:"task"`
	StartValue float64           `json:"start_value"`
	UpperBound float64           `json:"upper_bound"`
	Intervals  *belief.Intervals `json:"by_belief"`
	Regimes    []belief.Trust    `json:"regimes"`
	BestSingle Single            `json:"best_single_model"`
}

// Single is what comes of planning as if the chance of moving up were always Up.
type Single struct {
	Up         float64 `json:"p_up"`
	StartValue float64 `json:"start_value"`
	Loss       float64 `json:"loss"`
}

func doubt(ctx context.Context, catalog gym.Catalog) (*Doubt, error) {
	task, err := catalog.Task("ChainDrift-v0", nil)
	if err != nil {
		return nil, err
	}
	solution, err := belief.Solve(ctx, task, dp.Defaults())
	if err != nil {
		return nil, err
	}
	single, err := bestSingle(ctx, catalog, task)
	if err != nil {
		return nil, err
	}
	if solution.Intervals == nil {
		return nil, errors.New("the solver gave no intervals for " + task.ID)
	}
	single.Loss = solution.StartValue - single.StartValue
	return &Doubt{task.ID, solution.StartValue, solution.UpperBound, solution.Intervals, solution.Regimes, single}, nil
}

// revealed is a model whose looks show the regime too. A policy that ignores the regime is worth the same there, and dp can value it.
type revealed struct{ model *tabular.Model }

func (r *revealed) Build() (gym.Dynamics, error) { return r.model, nil }

// bestSingle tries each hundredth between the two regimes' chances.
func bestSingle(ctx context.Context, catalog gym.Catalog, drift *gym.Task) (Single, error) {
	rules := gym.Options{"sensing": drift.Rules.Sensing, "cost": drift.Rules.Cost, "discount": drift.Rules.Discount}
	entry := gym.Entry{ID: "Revealed-v0", Config: func() gym.Config { return &revealed{tabular.Whole(drift.Dynamics)} }}
	truth, err := catalog.With(entry).Task(entry.ID, rules)
	if err != nil {
		return Single{}, err
	}
	settings := dp.Defaults()
	settings.SkipClocks, settings.SkipUsage = true, true
	best, regimes := Single{StartValue: math.Inf(-1)}, chain.NewDrift().(*chain.Drift)
	for percent := math.Round(100 * regimes.CalmUp); percent <= 100*regimes.RoughUp; percent++ {
		trusted, err := catalog.Task("Chain-v0", gym.Merge(rules, gym.Options{"p_up": percent / 100}))
		if err != nil {
			return Single{}, err
		}
		solution, err := dp.Solve(ctx, trusted, settings)
		if err != nil {
			return Single{}, err
		}
		var choices []dp.Choice
		for _, d := range solution.States() {
			choices = append(choices, dp.Choice{Controls: d.Controls, Ticks: d.Interval})
		}
		worth, err := dp.Value(ctx, truth, slices.Repeat(choices, 2))
		if err != nil {
			return Single{}, err
		}
		if worth.StartValue > best.StartValue {
			best = Single{Up: percent / 100, StartValue: worth.StartValue}
		}
	}
	return best, nil
}

func (d *Doubt) markdown() string {
	intervals := [][]string{{"chance that the regime is " + d.Intervals.Regime}}
	for _, row := range d.Intervals.States {
		intervals = append(intervals, []string{fmt.Sprint("state ", row.State)})
	}
	for i, chance := range d.Intervals.Chances {
		if !slices.Contains([]float64{0, 0.1, 0.25, 0.5, 0.75, 1}, chance) {
			continue
		}
		intervals[0] = append(intervals[0], fmt.Sprint(chance))
		for state, row := range d.Intervals.States {
			intervals[state+1] = append(intervals[state+1], fmt.Sprint(row.Actions[i], " ", row.Intervals[i]))
		}
	}
	values := [][]string{{"policy", "value", "loses"}}
	add := func(name string, value float64) {
		values = append(values, []string{name, fmt.Sprintf("%.2f", value), fmt.Sprintf("%.2f", d.StartValue-value)})
	}
	add("following the belief", d.StartValue)
	add(fmt.Sprint("trusting the best single p_up, ", d.BestSingle.Up), d.BestSingle.StartValue)
	for _, regime := range d.Regimes {
		add("trusting the "+regime.Name+" model", regime.StartValue)
	}
	var text strings.Builder
	text.WriteString("\n## Their last question: how should doubt about the model change the rate of monitoring?\n\n")
	fmt.Fprintf(&text, "In %s the chain is calm or rough, and no look shows which. These are the action and the interval on seeing a state.\n\n", d.Task)
	fmt.Fprintf(&text, "%s\n%s\nNo policy exceeds %s.\n", markdown.Table(intervals), markdown.Table(values), printed.AtLeast(d.UpperBound))
	return text.String()
}
