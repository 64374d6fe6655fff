// Package measuring is the measuring-value task of Krale, Simao and Jansen (2023):
// a look pays only because it shows whether to finish or to try again.
package measuring

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const (
	start = iota
	good
	bad
	done
)

const back = 1

// Config holds the task's option.
type Config struct {
	Good float64 `json:"p_good" doc:"the chance that going on from the start leads to the good state" min:"0" max:"1"`
}

// New returns the published task.
func New() gym.Config { return &Config{Good: 0.8} }

// Build implements gym.Config.
func (c *Config) Build() (gym.Dynamics, error) {
	return tabular.New(tabular.Header{
		States: []string{start: "start", good: "good", bad: "bad", done: "done"}, Actions: []string{"on", back: "back"},
		Starts: tabular.StartIn(start, done+1), Idle: tabular.NoIdle, Discount: 1, MaxTicks: 100,
	}, c.outcomes), nil
}

func (c *Config) outcomes(state, action int) []tabular.Outcome {
	switch {
	case state == done:
		return tabular.Absorb(done)
	case action == back:
		return []tabular.Outcome{{Probability: 1, Next: start}}
	case state == start:
		return []tabular.Outcome{{Probability: c.Good, Next: good}, {Probability: 1 - c.Good, Next: bad}}
	case state == good:
		return []tabular.Outcome{{Probability: 1, Next: done, Reward: 1, Ends: true}}
	default:
		return []tabular.Outcome{{Probability: 1, Next: done, Ends: true}}
	}
}
