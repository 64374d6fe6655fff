package agents

import (
	"math/big"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Transition is one decision as every learner sees it.
type Transition struct {
	gym.Outcome
	// Next is the observation that the decision led to, even if the lane has since begun another episode.
	Next []float32
	// Terminated means that nothing follows, so Discount is 0. Ended is also true at a time limit, beyond which values go on.
	Terminated, Ended bool
	// Void means that the time limit stopped the decision part of the way. It was then
	// another decision than the one chosen, and says nothing of that one's value.
	Void bool
}

// Experience is a run's stream of transitions, from a batch whose lanes begin a new episode as soon as one ends.
type Experience struct {
	env  gym.Env
	task *gym.Task
	spec gym.Spec
	out  *gym.Result
	// flat is set if the task takes its actions in another form than learners give them.
	flat []float32
}

func trainingBatch(lanes int) gym.Batch { return gym.Batch{Lanes: lanes, Autoreset: gym.SameStep} }

// Start opens the run's lanes. Their seeds are above 2⁶⁴, where no evaluation's are.
func (r *Run) Start(lanes int) (*Experience, error) {
	env, err := r.Open(trainingBatch(lanes))
	if err != nil {
		return nil, err
	}
	x := &Experience{env: env, task: r.Task, spec: env.Spec(), out: gym.NewResult(env.Spec())}
	if r.Task.Rules.FlatActions {
		x.flat = make([]float32, lanes*r.Task.Sight.Action.Width())
	}
	seed := new(big.Int).SetUint64(r.Seed)
	seed.Add(seed, big.NewInt(1))
	seed.Lsh(seed, 65)
	if err := env.Reset(gym.Reset{Seed: seed}, x.out); err != nil {
		_ = env.Close()
		return nil, err
	}
	return x, nil
}

// Close frees the lanes.
func (x *Experience) Close() error { return x.env.Close() }

func (x *Experience) row(rows []float32, lane int) []float32 {
	width := len(x.spec.Observation.Fields)
	return rows[lane*width:][:width]
}

// Observation returns what a lane's next decision answers. The next step overwrites it.
func (x *Experience) Observation(lane int) []float32 { return x.row(x.out.Observation, lane) }

// Step plays a row of the sensing's action space in each lane.
func (x *Experience) Step(actions []float32) error {
	if x.flat != nil {
		copy(x.flat, actions)
		actions = x.task.Flatten(x.flat)
	}
	return x.env.Step(actions, x.out)
}

// Read gives what came of a lane's latest decision.
func (x *Experience) Read(lane int, t *Transition) {
	t.Outcome = x.spec.Outcome(x.out, lane)
	t.Terminated = x.out.Terminated[lane]
	t.Ended = x.out.Done(lane)
	t.Void = t.CutShort && !t.Terminated
	t.Next = x.Observation(lane)
	if t.Ended {
		t.Next = x.row(x.out.Final, lane)
	}
	if t.Terminated {
		t.Discount = 0
	}
}

// Arrived reports whether a lane's latest look, if it took one, has come. It is for a task with one sensor.
func (x *Experience) Arrived(lane int) bool { return !x.spec.Arrivals || x.out.Arrived[lane] }

// Restart gives up the episodes of the chosen lanes, and begins new ones.
func (x *Experience) Restart(chosen []bool) error {
	if !slices.Contains(chosen, true) {
		return nil
	}
	return x.env.Reset(gym.Reset{Mask: chosen}, x.out)
}
