// Package agents defines what an agent is, and trains, stores and evaluates any of them.
// An agent works through [gym.Env], so it behaves alike in process and against a server.
package agents

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/safetensors"
	"github.com/peekgym/peekgym/internal/settings"
	"github.com/peekgym/peekgym/internal/vec"
)

// Agent is a way to get a policy.
type Agent struct {
	Name, Doc string
	// Learns is true if the policy comes from experience, and so depends on the seed.
	Learns bool
	// Revision is the release in which its results last changed, unless that is the first. A sweep does older runs again.
	Revision string
	// New returns a trainer with settings that suit the task, or says why the agent cannot play it.
	New func(task *gym.Task) (Trainer, error)
	// Otherwise, if set, takes its place on the tasks that New refuses.
	Otherwise *Agent
}

// For returns the agent as it plays a task, on which it may depend whether it learns.
func (a Agent) For(task *gym.Task) Agent {
	if a.Otherwise == nil {
		return a
	}
	if _, err := a.New(task); err != nil {
		return *a.Otherwise
	}
	a.Otherwise = nil
	return a
}

// Trainer is a pointer to a struct of settings, tagged as a [gym.Config] is.
type Trainer interface {
	// Train returns all that the policy needs. If ctx ends, or its environment fails, a learner returns what it has so far.
	// A learner has checkpoints if it calls [Run.Keep].
	Train(ctx context.Context, run *Run) (Tensors, error)
	// Policy plays what Train returned, which may have come from a file.
	Policy(task *gym.Task, tensors Tensors) (Policy, error)
}

// Policy begins one episode for each stream, from which it draws any random choices.
// Several goroutines may call it at once.
type Policy func(streams []gym.Stream) Actor

// Actor turns a row of observations for each episode into a row of actions. It is
// given nothing else, since a reward would show the state for free. Episodes that
// have ended go on getting rows; their actions are not used.
type Actor func(actions, observations []float32)

type (
	// Tensor is an array of a policy.
	Tensor = safetensors.Tensor
	// Tensors are a policy's arrays by name.
	Tensors map[string]Tensor
)

// Take returns a tensor's values, if they are finite and it has the given shape.
func (t Tensors) Take(name string, shape ...int) ([]float32, error) {
	tensor, ok := t[name]
	if !ok || !slices.Equal(tensor.Shape, shape) {
		return nil, fmt.Errorf("the policy needs a tensor %s of shape %v", name, shape)
	}
	if !vec.Finite(tensor.Values) {
		return nil, fmt.Errorf("the policy's tensor %s is not finite; it holds values only up to 3e38, so scale larger rewards down", name)
	}
	return tensor.Values, nil
}

// Roster lists agents.
type Roster []Agent

// Find returns the agent with the given name.
func (r Roster) Find(name string) (Agent, error) {
	var names []string
	for _, agent := range r {
		if agent.Name == name {
			return agent, nil
		}
		names = append(names, agent.Name)
	}
	return Agent{}, gym.Errorf(gym.BadOption, "%s", settings.Unknown("agent", name, names))
}

// With returns the roster with more agents, whose names must be new.
func (r Roster) With(more ...Agent) (Roster, error) {
	all := slices.Clone(r)
	for _, agent := range more {
		if _, err := all.Find(agent.Name); err == nil {
			return nil, fmt.Errorf("there are two agents named %s; rename one", agent.Name)
		}
		all = append(all, agent)
	}
	return all, nil
}

// Presets is for a trainer with a setting "preset", which changes the defaults of the others.
type Presets interface{ ApplyPreset() }

// Trainer returns the agent's trainer for a task, with the given settings changed.
func (a Agent) Trainer(task *gym.Task, changes gym.Options) (Trainer, error) {
	a = a.For(task)
	var asked Periodic
	if err := settings.Decode("setting", gym.Options{"period": changes["period"]}, &asked); err != nil && a.Learns {
		return nil, err
	}
	trainer, err := a.withDefaults(task, asked.Period)
	if err != nil {
		return nil, fmt.Errorf("agent %s cannot play %s: %w", a.Name, task.Title(), err)
	}
	for _, tuning := range task.Tuning {
		if !slices.Contains(tuning.Agents, a.Name) || len(gym.Differences(tuning.When, task.Complete(task.Options()))) > 0 {
			continue
		}
		if err := settings.Decode("setting", tuning.Settings, trainer); err != nil {
			return nil, fmt.Errorf("%s has a bad default for %s: %w", task.ID, a.Name, err)
		}
	}
	err = settings.Decode("setting", changes, a.holders(trainer)...)
	if presets, ok := trainer.(Presets); ok && err == nil {
		presets.ApplyPreset()
		err = settings.Decode("setting", changes, a.holders(trainer)...)
	}
	return trainer, err
}

// Settings describes the agent's defaults for a task.
func (a Agent) Settings(task *gym.Task) ([]gym.Setting, error) {
	trainer, err := a.Trainer(task, nil)
	if err != nil {
		return nil, err
	}
	return settings.Describe(a.For(task).holders(trainer)...), nil
}

func (a Agent) withDefaults(task *gym.Task, period *int) (Trainer, error) {
	if err := checkPlayable(task); err != nil {
		return nil, err
	}
	if a.Learns {
		return a.newClocked(task, period)
	}
	return a.New(task)
}

// checkPlayable refuses what no agent of ours can take.
func checkPlayable(task *gym.Task) error {
	if outline := task.Outline(); outline != nil && len(outline.Handles) > 0 {
		return fmt.Errorf("field %s of the observation, such as a large image, stays in Python", outline.Observation.Fields[outline.Handles[0]].Name)
	}
	for _, f := range task.Description.Control.Fields {
		if math.IsInf(float64(f.High-f.Low), 0) {
			return fmt.Errorf("field %s of the control has no bounds", f.Name)
		}
	}
	return nil
}

// Finite is for an agent that times its looks at a task with numbered states and controls. The error says what the task lacks.
func Finite(task *gym.Task) (*gym.Timing, error) {
	// Readings make several fields of one numbered state, and Timing says what is wrong with them.
	numbered := task.Description.Observation.Kind == gym.Discrete || task.Sight.Readings != nil
	if !numbered || task.Description.Control.Kind != gym.Discrete {
		return nil, errors.New("it needs a task with finitely many states")
	}
	timing, err := task.Timing()
	if err == nil && timing.Rough {
		err = fmt.Errorf("it cannot use the rough looks of sensing=%s", task.Rules.Sensing)
	}
	return timing, err
}

// Tables is Finite for an agent that also reads the task's model.
func Tables(task *gym.Task) (*gym.Timing, error) {
	timing, err := Finite(task)
	if err == nil && tabular.Of(task.Dynamics) == nil {
		err = errors.New("it needs the task's tables of chances and rewards")
	}
	return timing, err
}
