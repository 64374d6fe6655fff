// Package chain is Hansen and Cohen's Markov chain: a process that drifts into
// a costly absorbing state, from which only a restart brings it back.
package chain

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const (
	null = iota
	restart
)

// outcomesOfState counts three for each action.
const outcomesOfState = 6

// Config holds the chain's options.
type Config struct {
	Length         int     `json:"length" doc:"the number of states; the last absorbs" min:"2" max:"1000000"`
	Up             float64 `json:"p_up" doc:"the chance of moving one state up" min:"0" max:"1"`
	Down           float64 `json:"p_down" doc:"the chance of moving one state down" min:"0" max:"1"`
	AbsorbedReward float64 `json:"absorbed_reward" doc:"paid by a tick that starts in the last state" min:"-1e12" max:"1e12"`
	RestartReward  float64 `json:"restart_reward" doc:"paid by a restart" min:"-1e12" max:"1e12"`
}

// paper has the probabilities that are recovered from the paper's Table 1.
var paper = Config{Length: 5, Up: 0.25, Down: 0.25, AbsorbedReward: -2, RestartReward: -3}

// New returns the paper's chain.
func New() gym.Config { return new(paper) }

// Build implements gym.Config.
func (c *Config) Build() (gym.Dynamics, error) {
	if err := c.check("p_up"); err != nil {
		return nil, err
	}
	return tabular.New(c.header(), c.outcomes), nil
}

// check is given the name of the option that set Up.
func (c *Config) check(up string) error {
	if c.Up+c.Down > 1+1e-12 {
		return gym.Errorf(gym.BadOption, "%s and p_down sum to %g, which is more than 1", up, c.Up+c.Down).In(up)
	}
	return nil
}

func (c *Config) header() tabular.Header {
	return tabular.Header{
		States: tabular.Numbered(c.Length), Actions: []string{null: "null", restart: "restart"},
		Starts: tabular.StartIn(0, c.Length), Idle: null, Discount: 0.95, MaxTicks: 200,
	}
}

// BuildWithin implements gym.Bulky.
func (c *Config) BuildWithin(reserve gym.Reserve) (gym.Dynamics, error) {
	if err := tabular.Reserve(reserve, c.Length, 2, outcomesOfState*c.Length); err != nil {
		return nil, err
	}
	return c.Build()
}

func (c *Config) outcomes(state, action int) []tabular.Outcome {
	last, reward := c.Length-1, 0.0
	// A restart takes no time: an ordinary tick follows it.
	if action == restart {
		reward = c.RestartReward
		if state == last {
			state = 0
		}
	}
	if state == last {
		return []tabular.Outcome{{Probability: 1, Next: int32(last), Reward: c.AbsorbedReward}}
	}
	down := c.Down
	if state == 0 {
		down = 0
	}
	return []tabular.Outcome{
		{Probability: down, Next: int32(state - 1), Reward: reward},
		{Probability: 1 - down - c.Up, Next: int32(state), Reward: reward},
		{Probability: c.Up, Next: int32(state + 1), Reward: reward},
	}
}
