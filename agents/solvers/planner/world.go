package planner

import (
	"errors"

	"gonum.org/v1/gonum/stat"

	"github.com/peekgym/peekgym/gym"
)

// world is what the planner knows: the task's own dynamics, and the noise that it measures in them.
type world struct {
	grid
	task   *gym.Task
	timing *gym.Timing
	model  gym.Model
	calm   gym.Dynamics
	// fee is the price of a look, cut to what leaves the tables some precision.
	fee float32
	// The covariance that one tick adds.
	xx, xy, yy float64
}

func newWorld(task *gym.Task) (*world, error) {
	model, ok := task.Dynamics.(gym.Model)
	if !ok || len(task.Description.State) != 2 || task.Description.Control.Width() != 1 || !task.Description.Control.Continuous() {
		return nil, errors.New("it needs a model with two state variables and one continuous control, as Pendulum is")
	}
	timing, err := task.Timing()
	if err != nil {
		return nil, err
	}
	variables := task.Description.State
	w := &world{
		grid: grid{newAxis(variables[0], across), newAxis(variables[1], along)},
		task: task, timing: timing, model: model, calm: model.Calm(),
	}
	w.fee = float32(min(task.Fees.Look, 1e6))
	b, seeds := gym.NewBlock(task.Description, gym.BlockSize), gym.Stream(0)
	var after [2][]float64
	for range 64 {
		for lane := range gym.BlockSize {
			set(b, lane, w.at(middle))
			b.Noise[lane] = seeds.Split()
		}
		model.Tick(b)
		after[0], after[1] = append(after[0], b.State[0]...), append(after[1], b.State[1]...)
	}
	w.xx, w.xy, w.yy = stat.Variance(after[0], nil), stat.Covariance(after[0], after[1], nil), stat.Variance(after[1], nil)
	return w, nil
}

func set(b *gym.Block, lane int, p point) { b.State[0][lane], b.State[1][lane] = p[0], p[1] }

func get(b *gym.Block, lane int) point { return point{b.State[0][lane], b.State[1][lane]} }

// forecast follows a belief while nothing is seen. It runs the mean and four points around it through the dynamics.
type forecast struct {
	*world
	block *gym.Block
	cloud
}

func (w *world) newForecast() *forecast {
	return &forecast{world: w, block: gym.NewBlock(w.task.Description, 8)}
}

// look starts from a state that is known as well as a float32 observation shows it.
func (f *forecast) look(state point) {
	const rounding = 1e-7
	f.cloud = cloud{state, [2]point{{rounding, 0}, {0, rounding}}}
}

// tick applies a control, and returns the reward that is lost to not knowing the state.
func (f *forecast) tick(control float32) (loss float64) {
	b := f.block
	for lane, p := range [...]point{f.mean, f.mean.plus(f.spread[0], 1), f.mean.plus(f.spread[0], -1), f.mean.plus(f.spread[1], 1), f.mean.plus(f.spread[1], -1)} {
		set(b, lane, p)
		b.Control[0][lane] = control
	}
	f.calm.Tick(b)
	xx, xy, yy := f.xx, f.xy, f.yy
	for _, lane := range [...]int{1, 3} {
		d := get(b, lane).plus(get(b, lane+1), -1)
		xx, xy, yy = xx+d[0]*d[0]/4, xy+d[0]*d[1]/4, yy+d[1]*d[1]/4
		loss += b.Reward[0] - (b.Reward[lane]+b.Reward[lane+1])/2
	}
	f.cloud = cloud{get(b, 0), spreadOf(xx, xy, yy)}
	return loss
}
