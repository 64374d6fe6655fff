package pg

import (
	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/gym"
)

// transitions is a learnt model of one tick. Its states are samples as a row of inputs has them.
type transitions interface {
	// record keeps a tick that was seen at both ends. After is nil if it ended the episode.
	record(before, control, after []float32)
	// fit learns from some of those ticks. pace falls from 1 to 0 under annealing.
	fit(pace float64)
	// forecaster returns what moves a batch of estimates on by a tick, in place. Each goroutine needs its own.
	forecaster(lanes int) func(estimates, controls [][]float32)
	// correct moves an estimate towards a rough sample, and returns the share of its doubt that is left.
	correct(estimate, sample []float32, beta, doubt float32) float32
	// footprint is its bytes while it learns.
	footprint() int
	parts() []any
	save(agents.Tensors)
	restore(agents.Tensors) error
}

// predictor stands between the observations and the policy. Where a look was missed or rough, the policy gets
// an estimate of the state in place of the stale sample. The looks that were paid for are the labels that it learns from.
type predictor struct {
	transitions
	// A row of inputs begins with the width values of a sample, and then the age. An action begins with its controls.
	width, controls int
	// blur turns the action's next field into beta. It is 0 unless looks may be rough.
	blur float32
}

// canPredict reports whether each sample is of the whole state, and its accuracy is known.
func canPredict(task *gym.Task) bool {
	const mostFields, mostStates = 64, 128
	sight, state := &task.Sight, task.Description.Observation
	if len(sight.Sensors) != 1 || sight.Delay > 0 || sight.Readings != nil || task.Description.Hidden > 0 {
		return false
	}
	if state.Width() > mostFields || !state.Continuous() && (state.Size() > mostStates || task.Description.Control.Kind != gym.Discrete || state.Width() > 1) {
		return false
	}
	if sight.Action.Has(gym.RoleBeta) {
		return !sight.Lossy && !sight.Observation.Has(gym.RoleLeft)
	}
	return sight.Action.Has(gym.RoleLook) && sight.Observation.Has(gym.RoleAge)
}

func newPredictor(task *gym.Task) *predictor {
	state, control := task.Description.Observation, task.Description.Control
	p := &predictor{width: state.Width(), controls: control.Width()}
	if state.Continuous() {
		p.transitions = newRegression(state.Width(), control)
	} else {
		p.width = int(state.Size())
		p.transitions = newCounts(p.width, int(control.Size()))
	}
	if field := task.Sight.Action.Fields[p.controls]; field.Role == gym.RoleBeta {
		p.blur = 1 / field.High
	}
	return p
}
