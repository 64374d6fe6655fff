package agents

import (
	"encoding/json"
	"slices"

	"github.com/peekgym/peekgym/envs/modelfile"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// modelFile returns the model among a policy's options. A task of one's own may have an option of that name and another form.
func (t *Trained) modelFile() (modelfile.File, bool) {
	// This type lacks the method that takes any JSON for a model's text.
	type fieldsOnly modelfile.File
	var file fieldsOnly
	text, err := json.Marshal(t.Options["model"])
	if err != nil || json.Unmarshal(text, &file) != nil {
		return modelfile.File{}, false
	}
	return modelfile.File(file), file.Content != nil
}

// keepFirstReading makes a version 1 file's model mean what it meant when the policy learnt it.
func (t *Trained) keepFirstReading() {
	if file, ok := t.modelFile(); ok {
		t.Options["model"] = file.AsFirstRead()
	}
}

// renumbering gives the task's number for each of the policy's controls, if the policy's model is of the
// first format and the task has its states and its actions, in another order. Otherwise it is nil.
func (t *Trained) renumbering(task *gym.Task) []float32 {
	now := tabular.Of(task.Dynamics)
	if now == nil || t.Fit.Names == FitOf(task).Names {
		return nil
	}
	file, ok := t.modelFile()
	if !ok || !file.FirstFormat {
		return nil
	}
	config := modelfile.Config{Model: &file}
	dynamics, err := config.Build()
	if err != nil {
		return nil
	}
	then := tabular.Of(dynamics).Actions
	if t.Fit.Names != namesChecksum(now.States, then) {
		return nil
	}
	controls := make([]float32, len(then))
	for i, name := range then {
		control := slices.Index(now.Actions, name)
		if control < 0 {
			return nil
		}
		controls[i] = float32(control)
	}
	return controls
}

// renumbered plays controls[c] wherever the policy chooses the control c.
func renumbered(policy Policy, space gym.Space, controls []float32) Policy {
	return func(streams []gym.Stream) Actor {
		act := policy(streams)
		chosen := make([]float32, len(streams)*space.Width())
		return func(actions, observations []float32) {
			act(chosen, observations)
			for i, x := range chosen {
				actions[i] = x
				// A number that is no control is left for the environment to refuse.
				isControl := space.Fields[i%space.Width()].Role == "" && slices.Contains(controls, x)
				if isControl {
					actions[i] = controls[int(x)]
				}
			}
		}
	}
}
