package verbs

import (
	"context"
	"errors"
	"time"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/optimal"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

type scoreArguments struct {
	Agent    string          `json:"agent"`
	Episodes agents.Episodes `json:"episodes"`
	// Tally is that of the reply for the episodes before these.
	Tally agents.Tally `json:"tally"`
	// Patience, if set, is the seconds after which the reply goes without the optimum.
	Patience *float64 `json:"patience"`
	// Planned, if set, only asks whether so many episodes could be played and scored.
	Planned int `json:"planned"`
}

// heading is what a saved evaluation holds besides its report and its totals.
type heading struct {
	Version int         `json:"version"`
	Options gym.Options `json:"options"`
}

// scorer has places of its own for finding optima.
type scorer struct{ places chan struct{} }

func newScorer() scorer { return scorer{make(chan struct{}, 2)} }

func (s scorer) score(ctx context.Context, task *gym.Task, arguments scoreArguments) (any, error) {
	head := heading{agents.EvaluationVersion, task.Options()}
	if arguments.Planned != 0 {
		return struct {
			heading
			Task  string `json:"task"`
			Agent string `json:"agent"`
			Seed  uint64 `json:"seed"`
		}{head, task.ID, arguments.Agent, arguments.Episodes.Seed}, agents.CheckEvaluation(task, arguments.Planned, arguments.Episodes.Seed)
	}
	if err := arguments.Episodes.Check(); err != nil {
		return nil, err
	}
	if arguments.Patience != nil {
		var cancel context.CancelFunc
		patience := time.Duration(min(*arguments.Patience, 1e9) * float64(time.Second))
		ctx, cancel = context.WithTimeoutCause(ctx, patience, errors.New("there was no time to solve for it"))
		defer cancel()
	}
	if tabular.Whole(task.Dynamics) != nil {
		select {
		case s.places <- struct{}{}:
			defer func() { <-s.places }()
		case <-ctx.Done(): // The report then goes without the optimum.
		}
	}
	report := optimal.Score(ctx, task, arguments.Agent, &arguments.Episodes, &arguments.Tally)
	return struct {
		*agents.Report
		heading
		Tally agents.Tally `json:"tally"`
		Text  string       `json:"text"`
	}{report, head, arguments.Tally, report.String()}, nil
}
