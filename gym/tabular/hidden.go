package tabular

import (
	"slices"

	"github.com/peekgym/peekgym/gym"
)

// Hidden is [gym.Dynamics] for a model whose state is not simply seen: it has regimes, sensors, both, or else a signal.
// Its variables are the state; the state and the regime; or the signal and the state. It never changes.
type Hidden struct {
	// model has the whole state, as that of a [Partial] does.
	model          *Model
	shown, regimes []string
	sensors        []*sensor
	signal         *Readings
	pay            SignalRewards
}

// SignalRewards is for rewards that depend on the signal. Many threads call one value at once.
// It is not a function, so that its memory can be counted.
type SignalRewards interface {
	Reward(state, action, next, signal int) float64
}

// NewSignalled builds a partially observable process. After each tick the agent is shown a signal, for nothing, and never the state.
// The signal's row is action*len(model.States) + next state. A reset shows one value more than the signal has.
// If pay is not nil, it gives each tick's reward, and an outcome in the model must have the mean of that over the signals.
func NewSignalled(model *Model, signal *Readings, pay SignalRewards) *Hidden {
	return &Hidden{model: model, shown: model.States, signal: signal, pay: pay}
}

// NewHidden returns dynamics that play as the model does, to be given sensors.
func NewHidden(model *Model) *Hidden { return &Hidden{model: model, shown: model.States} }

// WithSensor returns the dynamics with one more sensor, which makes select the default sensing. It is not for those with a signal.
// The readings have a row for each state that is shown. If they are nil, the sensor shows that state.
func (h *Hidden) WithSensor(name string, price float64, readings *Readings) *Hidden {
	with := *h
	with.sensors = append(slices.Clip(h.sensors), &sensor{name, price, h.inEachRegime(readings), len(h.shown)})
	return &with
}

// inEachRegime gives readings a row for each whole state. Nil stands for an exact look.
func (h *Hidden) inEachRegime(readings *Readings) *Readings {
	if readings == nil {
		readings = exactReadings(h.shown)
	}
	return readings.repeated(max(len(h.regimes), 1))
}

type sensor struct {
	name     string
	price    float64
	readings *Readings
	// shown is the number of states in a regime.
	shown int
}

// Read implements gym.Reader.
func (s *sensor) Read(dst []float64, truth gym.State, random []gym.Stream) {
	for i, state := range truth[0] {
		row := int(state)
		if len(truth) > 1 {
			row += int(truth[1][i]) * s.shown
		}
		dst[i] = float64(s.readings.draw(row, &random[i]))
	}
}

// Tables returns the model if an exact look shows its whole state, and otherwise nil.
func (h *Hidden) Tables() *Model {
	if h.regimes != nil || h.signal != nil {
		return nil
	}
	return h.model
}

// hidden lets dynamics that embed a Hidden be known as such.
func (h *Hidden) hidden() *Hidden { return h }

// hiddenOf returns any tabular dynamics as a Hidden, or else nil.
func hiddenOf(dynamics gym.Dynamics) *Hidden {
	if holder, ok := dynamics.(interface{ hidden() *Hidden }); ok {
		return holder.hidden()
	}
	if model := Of(dynamics); model != nil {
		return NewHidden(model)
	}
	return nil
}

// Whole is [Of] for a caller that does not take a look to show the model's state: it also serves regimes and signals.
func Whole(dynamics gym.Dynamics) *Model {
	if h := hiddenOf(dynamics); h != nil {
		return h.model
	}
	return nil
}

// Describe implements gym.Dynamics.
func (h *Hidden) Describe() gym.Description {
	d := h.model.Describe()
	state := gym.Variable{Name: "state", Count: len(h.shown)}
	switch {
	case h.signal != nil:
		d.State = []gym.Variable{{Name: "signal", Count: len(h.signal.Names) + 1}, state}
		d.Signal = true
	case h.regimes != nil:
		d.State = []gym.Variable{state, {Name: "regime", Count: len(h.regimes)}}
	}
	d.Hidden = len(d.State) - 1
	d.Observation = gym.NewDiscrete(d.State[0].Name, d.State[0].Count)
	for _, s := range h.sensors {
		d.Instruments = append(d.Instruments, gym.Instrument{Name: s.name, Price: s.price, Readings: len(s.readings.Names), Reader: s})
		d.Sensing = "select"
	}
	return d
}

// Start implements gym.Dynamics.
func (h *Hidden) Start(state []float64, random *gym.Generator) {
	h.model.Start(state, random)
	h.place(state, int(state[0]))
}

// place writes the variables of an episode that begins in a whole state.
func (h *Hidden) place(variables []float64, state int) {
	switch {
	case h.signal != nil:
		variables[0] = float64(len(h.signal.Names))
		variables[1] = float64(state)
	case h.regimes != nil:
		variables[0] = float64(state % len(h.shown))
		variables[1] = float64(state / len(h.shown))
	default:
		variables[0] = float64(state)
	}
}

// Tick implements gym.Dynamics.
func (h *Hidden) Tick(b *gym.Block) {
	switch {
	case h.signal != nil:
		h.tickSignalled(b)
	case h.regimes != nil:
		h.tickRegimes(b)
	default:
		h.model.Tick(b)
	}
}

func (h *Hidden) tickRegimes(b *gym.Block) {
	state, regime := b.State[0], b.State[1]
	count := uint32(len(h.shown))
	for i := range state {
		state[i] += regime[i] * float64(count)
	}
	h.model.advance(state, b)
	for i, whole := range state {
		state[i] = float64(uint32(whole) % count)
		regime[i] = float64(uint32(whole) / count)
	}
}

func (h *Hidden) tickSignalled(b *gym.Block) {
	signals, state := b.State[0], b.State[1]
	// The last signals are of no more use, so their column can hold the states that are left.
	before := signals
	copy(before, state)
	h.model.advance(state, b)
	for i, next := range state {
		action := int(b.Control[0][i])
		signal := h.signal.draw(action*len(h.shown)+int(next), &b.Noise[i])
		if h.pay != nil {
			b.Reward[i] = h.pay.Reward(int(before[i]), action, int(next), int(signal))
		}
		signals[i] = float64(signal)
	}
}

// Observe implements gym.Dynamics.
func (h *Hidden) Observe(dst [][]float64, state gym.State) { copy(dst[0], state[0]) }
