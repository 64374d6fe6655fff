package wire

import (
	"math"
	"math/big"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/rng"
	"github.com/peekgym/peekgym/internal/vec"
)

// BadWorld is the code for an answer that no environment may give.
const BadWorld gym.Code = "bad_world"

// WorldLayout describes the calls that a server makes of a world in its client, and their answers.
type WorldLayout struct {
	Call   []Column `json:"call"`
	Answer []Column `json:"answer"`
	// The sizes are those of whole messages.
	CallSize   int `json:"call_size"`
	AnswerSize int `json:"answer_size"`
}

// NewWorldLayout lays out the two messages, whose columns begin at the given offsets.
func NewWorldLayout(task *gym.Task, lanes, callOffset, answerOffset int) WorldLayout {
	var l WorldLayout
	var offset int
	add := func(columns *[]Column, name, dtype string, size int, shape ...int) {
		*columns = append(*columns, Column{Name: name, Dtype: dtype, Shape: shape, Offset: offset})
		for _, length := range shape {
			size *= length
		}
		offset = align(offset + size)
	}
	offset = align(callOffset)
	add(&l.Call, "chosen", "bool", 1, lanes)
	add(&l.Call, "seed", "int64", 8, lanes)
	add(&l.Call, "control", "float32", 4, lanes, task.Description.Control.Width())
	l.CallSize = offset

	offset = align(answerOffset)
	add(&l.Answer, "truth", "float64", 8, lanes, len(task.Description.State))
	add(&l.Answer, "reward", "float64", 8, lanes)
	add(&l.Answer, "terminated", "bool", 1, lanes)
	add(&l.Answer, "truncated", "bool", 1, lanes)
	l.AnswerSize = offset
	return l
}

// ClientWorld is a [gym.World] that runs in a client.
type ClientWorld struct {
	// ask sends the call, and returns once its answer is in place.
	ask   func(Verb) error
	space gym.Space

	chosen                []bool
	seed                  []int64
	control               []float32
	truth, reward         []float64
	terminated, truncated []byte
}

func view[T any](memory []byte, column Column) []T {
	count := 1
	for _, length := range column.Shape {
		count *= length
	}
	return vec.View[T](memory[column.Offset:])[:count]
}

// NewClientWorld keeps its columns in the memory of the two messages.
func NewClientWorld(task *gym.Task, l WorldLayout, call, answer []byte, ask func(Verb) error) *ClientWorld {
	return &ClientWorld{
		ask:        ask,
		space:      task.Description.Observation,
		chosen:     view[bool](call, l.Call[0]),
		seed:       view[int64](call, l.Call[1]),
		control:    view[float32](call, l.Call[2]),
		truth:      view[float64](answer, l.Answer[0]),
		reward:     view[float64](answer, l.Answer[1]),
		terminated: view[byte](answer, l.Answer[2]),
		truncated:  view[byte](answer, l.Answer[3]),
	}
}

// CheckOptions implements gym.World.
func (*ClientWorld) CheckOptions(options gym.Options) error {
	if len(options) > 0 {
		return gym.Errorf(gym.BadReset, "the options of a reset are for the client to give to its own environment").In("options")
	}
	return nil
}

// narrowSeed is -1 for no seed. A learner's seeds are too large for many simulators, so they
// are folded into the upper half of 32 bits, which is still far from those of an evaluation.
func narrowSeed(seed *big.Int) int64 {
	switch {
	case seed == nil:
		return -1
	case seed.IsInt64():
		return seed.Int64()
	}
	_, stream := rng.Seed(seed)
	return 1<<31 | int64(stream.Uint64()>>33)
}

// Start implements gym.World.
func (w *ClientWorld) Start(s *gym.Start) error {
	clear(w.chosen)
	for _, lane := range s.Lanes {
		w.chosen[lane] = true
		w.seed[lane] = -1
		if s.Seed != nil {
			w.seed[lane] = narrowSeed(s.Seed(int(lane)))
		}
	}
	if err := w.ask(VerbStart); err != nil {
		return err
	}
	for _, lane := range s.Lanes {
		if err := w.readTruth(s.Truth, int(lane), int(lane)); err != nil {
			return err
		}
	}
	return nil
}

// Tick implements gym.World.
func (w *ClientWorld) Tick(lanes []int32, b *gym.Block) error {
	clear(w.chosen)
	for k, lane := range lanes {
		if lane == gym.NoLane {
			continue
		}
		w.chosen[lane] = true
		for f, column := range b.Control {
			w.control[int(lane)*len(b.Control)+f] = column[k]
		}
	}
	if err := w.ask(VerbTick); err != nil {
		return err
	}
	for k, lane := range lanes {
		if lane == gym.NoLane {
			continue
		}
		if err := w.readTruth(b.State, k, int(lane)); err != nil {
			return err
		}
		if !finite(w.reward[lane]) {
			return gym.Errorf(BadWorld, "the environment returned a reward of %v", w.reward[lane]).At(int(lane))
		}
		b.Reward[k] = w.reward[lane]
		b.Terminated[k] = w.terminated[lane] != 0
		b.Truncated[k] = w.truncated[lane] != 0
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }

func (w *ClientWorld) readTruth(dst gym.State, row, lane int) error {
	discrete := !w.space.Continuous()
	for v, x := range w.truth[lane*len(dst):][:len(dst)] {
		field := &w.space.Fields[v]
		if !finite(x) {
			return gym.Errorf(BadWorld, "the environment returned %v in field %s of its observation", x, field.Name).At(lane)
		}
		if discrete && (x < 0 || x > float64(field.High) || x != math.Trunc(x)) {
			return gym.Errorf(BadWorld, "the environment returned an observation whose field %s is outside its space", field.Name).At(lane)
		}
		dst[v][row] = x
	}
	return nil
}
