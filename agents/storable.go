package agents

import (
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Storable returns rows of action values as float32, for a policy that takes each row's best.
// A row whose best is beyond float32's range is scaled down.
func Storable(values []float64, width int) []float32 {
	stored := make([]float32, 0, len(values))
	for row := range slices.Chunk(values, width) {
		scale := 1.0
		if best := math.Abs(slices.Max(row)); best > math.MaxFloat32 && !math.IsInf(best, 0) {
			scale = best
		}
		for _, value := range row {
			stored = append(stored, float32(max(value/scale, -math.MaxFloat32)))
		}
	}
	return stored
}

// Playable returns the content of a policy's file, once that has been read back and has made a decision in the task.
func (r Roster) Playable(trained *Trained, task *gym.Task) ([]byte, error) {
	content, err := trained.Encode()
	if err == nil {
		err = r.tryFile(content, task)
	}
	if err != nil {
		return nil, fmt.Errorf("what %s made cannot be played, so it is not saved: %w", trained.Agent, err)
	}
	return content, nil
}

func (r Roster) tryFile(content []byte, task *gym.Task) error {
	trained, err := Decode(content)
	if err != nil {
		return err
	}
	policy, err := r.Policy(trained, task)
	if err != nil {
		return err
	}
	action := make([]float32, task.Sight.Action.Width())
	if task.Outline() != nil {
		policy(Streams(0, 1))(action, make([]float32, task.Sight.Observation.Width()))
		return nil
	}
	env, err := task.New(gym.Batch{Lanes: 1})
	if err != nil {
		return err
	}
	defer env.Close()
	out := gym.NewResult(env.Spec())
	if err := env.Reset(gym.Seeded(0), out); err != nil {
		return err
	}
	policy(Streams(0, 1))(action, out.Observation)
	return env.Step(task.Flatten(action), out)
}
