// Package replay holds the off-policy agents, DQN and SAC. They share one buffer,
// one collector and one kind of critic, and differ in how they explore and learn.
package replay

import (
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/nn"
)

// Settings are those that both agents have.
type Settings struct {
	Steps     int     `json:"steps" doc:"decisions to learn from" min:"1"`
	Lanes     int     `json:"lanes" doc:"environments played at once" min:"1" max:"4096"`
	WarmUp    int     `json:"warm_up" doc:"decisions made at random before it learns, but at most half of the run" min:"0"`
	Buffer    int     `json:"buffer" doc:"the latest decisions that are kept" min:"1" max:"100000000"`
	Batch     int     `json:"batch" doc:"decisions in each step of Adam" min:"1" max:"4096"`
	Replays   float64 `json:"replays" doc:"how often a decision is learnt from, on average" above:"0" max:"10000"`
	Priority  float64 `json:"priority" doc:"a decision is drawn in proportion to this power of its error; 0 draws evenly" min:"0" max:"1"`
	Returns   int     `json:"returns" doc:"the most decisions whose rewards a target adds up: the n of n-step returns" min:"1" max:"64"`
	Hidden    []int   `json:"hidden" doc:"the sizes of the tanh layers, in each network" min:"1" max:"2048"`
	History   int     `json:"history" doc:"earlier observations and own actions that the policy sees" min:"0" max:"64"`
	Horizon   int     `json:"horizon" doc:"if above 0, most training episodes are cut after so many ticks, to meet more starts" min:"0"`
	Discount  float64 `json:"discount" doc:"per tick" above:"0" max:"1"`
	Rate      float64 `json:"rate" doc:"the step size for values" above:"0"`
	Tau       float64 `json:"tau" doc:"the share of the way that a target network moves at each update" above:"0" max:"1"`
	Anneal    bool    `json:"anneal" doc:"let step sizes fall evenly to 0"`
	PriceRamp float64 `json:"price_ramp" doc:"the share of the run over which the price that it learns from rises from 0" min:"0" max:"1"`
}

// common returns the defaults that suit the task's sensing. Those for the task itself are its [gym.Tuning].
func common(task *gym.Task) Settings {
	s := Settings{
		Steps: 500_000, Lanes: 16, WarmUp: 2000, Buffer: 100_000, Batch: 128, Replays: 8, Returns: 3, Hidden: []int{64, 64},
		Discount: min(task.Rules.Discount, 0.99), Rate: 2e-3, Tau: 0.02, Anneal: true,
	}
	sight := &task.Sight
	if sight.Action.Has(gym.RoleLook) {
		s.History = 2
	}
	if sight.Action.Has(gym.RoleBeta) {
		s.History = 3
	}
	if sight.Delay > 0 || sight.Lossy {
		// The state is now the last sample, and the controls since it was taken.
		const longest = 16
		s.History = min(max(s.History, sight.Delay, 1), longest)
	}
	if !sight.Direct || sight.MultiTick {
		s.PriceRamp = 0.3
	}
	return s
}

func (s *Settings) network(inputs, outputs int) nn.Network {
	return slices.Concat([]int{inputs}, s.Hidden, []int{outputs})
}

// checkSize refuses a network whose one update would hold up an interrupt.
func (s *Settings) checkSize(network nn.Network) error {
	const maxLayers, maxProducts = 8, 1 << 30
	if len(s.Hidden) > maxLayers {
		return fmt.Errorf("hidden has %d layers, and may have %d", len(s.Hidden), maxLayers)
	}
	if samples := max(s.Batch, s.Lanes, 64); network.Size() > maxProducts/samples {
		return fmt.Errorf("a network of %d weights is too large for %d decisions at once; lower hidden, history, batch or lanes", network.Size(), samples)
	}
	return nil
}

// capacity is the size of the buffer, which need not be more than the run fills.
func (s *Settings) capacity() int { return min(s.Buffer, min(s.Steps, s.Buffer)+s.Lanes) }

// footprint estimates the bytes of all but the rule, and counts the policy's values.
func (s *Settings) footprint(task *gym.Task, p *policy) (bytes, policyValues int) {
	for _, network := range p.networks {
		policyValues += network.Size()
		bytes += network.PassFootprint(s.Lanes)
	}
	// The parameters are held as they are, and as they were when last found finite.
	bytes += 2 * 4 * policyValues
	bytes += s.Lanes*(2*4*p.Width+2*4*p.Action.Width()+laneBytes) + agents.StartFootprint(task, s.Lanes)
	bytes += bufferFootprint(s, p) + batchFootprint(s.Batch, p) + 8*min(calibrationRows, s.capacity())
	return bytes, policyValues
}
