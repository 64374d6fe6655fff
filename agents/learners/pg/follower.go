package pg

import (
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// withOwnFields adds to a task's observation what the policy works out for itself. Like ages, they are capped in a row.
// Under noise there is the predictor's doubt, in ticks since an exact look. The ticks left follow from counting its own actions.
func withOwnFields(task *gym.Task, countsTicks bool) *gym.Task {
	seen := *task
	add := func(name string) {
		seen.Sight.Observation = seen.Sight.Observation.With(gym.Field{Name: name, High: 1 << 24, Role: gym.RoleAge})
	}
	if task.Sight.Action.Has(gym.RoleBeta) {
		add("doubt")
	}
	if countsTicks {
		add("ticks_left")
	}
	return &seen
}

// follower keeps each lane's row of inputs up to date.
type follower struct {
	*policy
	rows  []float32
	ticks []int
	// seenTwice means that the latest lane to advance had an exact sample both before and after.
	seenTwice bool

	forecast            func(estimates, controls [][]float32)
	estimates, controls [][]float32
	before, observation []float32
}

func (p *policy) newFollower(lanes int) *follower {
	f := &follower{policy: p, rows: make([]float32, lanes*p.Width), ticks: make([]int, lanes)}
	if p.predictor != nil {
		width := p.predictor.width
		f.forecast = p.predictor.forecaster(lanes)
		f.estimates, f.controls = slices.Collect(slices.Chunk(make([]float32, lanes*width), width)), make([][]float32, lanes)
		f.before, f.observation = make([]float32, width), make([]float32, p.Observation.Width())
	}
	return f
}

func (f *follower) row(lane int) []float32 { return f.rows[lane*f.Width:][:f.Width] }

// extend adds the policy's own fields to an observation, with a doubt of 0.
func (f *follower) extend(lane int, observation []float32) []float32 {
	if f.predictor == nil {
		return observation
	}
	copy(f.observation[:f.observed], observation)
	if f.limit > 0 {
		f.observation[len(f.observation)-1] = float32(max(0, f.limit-f.ticks[lane]))
	}
	return f.observation
}

// isAtLimit reports whether a policy that counts its ticks has none left.
func (f *follower) isAtLimit(lane int) bool { return f.limit > 0 && f.ticks[lane] >= f.limit }

func (f *follower) begin(lane int, observation []float32) {
	f.ticks[lane] = 0
	f.Begin(f.row(lane), f.extend(lane, observation))
}

// foresee comes before the lanes advance by some actions.
func (f *follower) foresee(actions []float32) {
	if f.predictor == nil {
		return
	}
	for lane, estimate := range f.estimates {
		copy(estimate, f.row(lane))
		f.controls[lane] = actions[lane*f.Action.Width():][:f.predictor.controls]
	}
	f.forecast(f.estimates, f.controls)
}

// advance moves a lane's row on by one decision.
func (f *follower) advance(lane int, action, observation []float32) {
	// nearlyExact is a beta whose sample still serves as a label. Its doubt is about that of a tick.
	const nearlyExact, mostDoubt = 0.05, 32
	row, p := f.row(lane), f.predictor
	if p == nil {
		f.Advance(row, action, observation)
		return
	}
	f.ticks[lane]++
	copy(f.before, row)
	doubt := row[p.width]
	f.Advance(row, action, f.extend(lane, observation))
	state, estimate := row[:p.width], f.estimates[lane]
	if beta := p.blur * action[p.controls]; beta > nearlyExact {
		row[p.width] = min(mostDoubt, (doubt+1)*p.correct(estimate, state, beta, doubt+1))
	}
	if row[p.width] > 0 {
		copy(state, estimate)
	}
	f.seenTwice = doubt == 0 && row[p.width] == 0
}

// learn follows a lane's advance.
func (f *follower) learn(lane int, terminated bool) {
	if !f.seenTwice {
		return
	}
	after := f.row(lane)[:f.predictor.width]
	if terminated {
		after = nil
	}
	f.predictor.record(f.before, f.controls[lane], after)
}
