package chain

import (
	"cmp"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// Drift holds the options of a chain whose chance of moving up depends on a regime that no look shows.
type Drift struct {
	Length         int     `json:"length" doc:"the number of states; the last absorbs" min:"2" max:"500000"`
	CalmUp         float64 `json:"p_up_calm" doc:"the chance of moving one state up in the calm regime" min:"0" max:"1"`
	RoughUp        float64 `json:"p_up_rough" doc:"that chance in the rough regime" min:"0" max:"1"`
	Down           float64 `json:"p_down" doc:"the chance of moving one state down" min:"0" max:"1"`
	Swap           float64 `json:"p_swap" doc:"the chance that the regime changes after a tick" min:"0" max:"1"`
	AbsorbedReward float64 `json:"absorbed_reward" doc:"paid by a tick that starts in the last state" min:"-1e12" max:"1e12"`
	RestartReward  float64 `json:"restart_reward" doc:"paid by a restart" min:"-1e12" max:"1e12"`
}

// NewDrift returns the paper's chain with a calm and a rough regime. It starts calm.
func NewDrift() gym.Config {
	return &Drift{
		Length: paper.Length, Down: paper.Down, AbsorbedReward: paper.AbsorbedReward, RestartReward: paper.RestartReward,
		CalmUp: 0.05, RoughUp: 0.5, Swap: 0.01,
	}
}

// Build implements gym.Config.
func (d *Drift) Build() (gym.Dynamics, error) {
	calm, rough := d.chain(d.CalmUp), d.chain(d.RoughUp)
	if err := cmp.Or(calm.check("p_up_calm"), rough.check("p_up_rough")); err != nil {
		return nil, err
	}
	header := calm.header()
	header.Discount = 0.99
	header.MaxTicks = 1000
	return tabular.NewRegimes(header, []tabular.Regime{
		{Name: "calm", Start: 1, Next: []float64{1 - d.Swap, d.Swap}, Row: calm.outcomes},
		{Name: "rough", Next: []float64{d.Swap, 1 - d.Swap}, Row: rough.outcomes},
	}), nil
}

// BuildWithin implements gym.Bulky.
func (d *Drift) BuildWithin(reserve gym.Reserve) (gym.Dynamics, error) {
	// A state's name is held alone and with each regime's. Each outcome comes once for each pair of regimes.
	if err := tabular.Reserve(reserve, 4*d.Length, 2, 4*outcomesOfState*d.Length); err != nil {
		return nil, err
	}
	return d.Build()
}

func (d *Drift) chain(up float64) *Config {
	return &Config{Length: d.Length, Up: up, Down: d.Down, AbsorbedReward: d.AbsorbedReward, RestartReward: d.RestartReward}
}
