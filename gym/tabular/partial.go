package tabular

import "github.com/peekgym/peekgym/gym"

// Readings is a table of what a source of information shows, in compressed rows.
// Row r shows Names[Reading[k]] with Chance[k], for k from First[r] up to First[r+1]. Each row sums to 1.
type Readings struct {
	Names          []string
	First, Reading []int32
	Chance         []float64
}

// Gauge is a sensor as a planner on beliefs sees it.
type Gauge struct {
	// Name is empty for the only sensor of a sensing that offers no choice.
	Name string
	// Fee is that of an exact look.
	Fee float64
	// Readings has a row for each of the model's states.
	Readings *Readings
}

// Partial is a task whose state an agent does not simply see. The sampler draws from the same tables.
type Partial struct {
	// Model has the whole state, which is regime*len(Shown) + shown.
	Model *Model
	// Shown names the states that an exact look tells apart. Regimes is empty if there are none.
	Shown, Regimes []string
	// Gauges has an entry for each sensor that the sensing offers, in its order. It is empty if none can be bought.
	Gauges []Gauge
	// Signal, unless nil, comes free after each tick. Its row is action*len(Model.States) + next state.
	Signal *Readings
	// SeenAtReset means that an episode begins with an exact look, for nothing.
	SeenAtReset bool
}

// PartialOf returns the tables of any tabular task, if they say all that its dynamics do. The caller must not change them.
// As with [Exact], an error reads on from the task's name.
func PartialOf(task *gym.Task) (*Partial, error) {
	h, err := faithful(task.Dynamics)
	if err != nil {
		return nil, err
	}
	p := h.partial(task)
	if p.SeenAtReset {
		exact := h.inEachRegime(nil)
		for i, offered := range task.Sight.Sensors {
			p.Gauges = append(p.Gauges, Gauge{offered.Name, task.Fees.BySensor[i], exact})
		}
	}
	return p, nil
}

// Sketch is for names and pictures. Unlike [PartialOf] it checks nothing, and has only the gauges that are the model's own.
// It is nil for a task with no tables.
func Sketch(task *gym.Task) *Partial {
	if h := hiddenOf(task.Dynamics); h != nil {
		return h.partial(task)
	}
	return nil
}

func (h *Hidden) partial(task *gym.Task) *Partial {
	p := &Partial{Model: h.model, Shown: h.shown, Regimes: h.regimes, Signal: h.signal}
	if task.Sight.Readings == nil {
		p.SeenAtReset = h.signal == nil
		return p
	}
	for i, offered := range task.Sight.Sensors {
		for _, own := range h.sensors {
			if own.name == offered.Name {
				p.Gauges = append(p.Gauges, Gauge{own.name, task.Fees.BySensor[i], own.readings})
			}
		}
	}
	return p
}

// Locate returns the whole state that the dynamics' variables stand for.
func (p *Partial) Locate(variables []float64) int {
	switch {
	case p.Signal != nil:
		return int(variables[1])
	case p.Regimes != nil:
		return int(variables[1])*len(p.Shown) + int(variables[0])
	}
	return int(variables[0])
}
