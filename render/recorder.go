package render

import (
	"cmp"
	"image"
	"math"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/internal/footprint"
)

// Recorder keeps the scenes of each lane's latest decision, and paints them. It serves one goroutine.
type Recorder struct {
	task    *gym.Task
	filter  *tabular.Filter
	scenes  [][]Scene
	painter *Painter
	// message is some headroom, a frame's bytes, and the spare byte that [RGB] needs.
	message []byte
	// reserved is the footprint of the largest painter so far.
	reserved int
}

// NewRecorder makes a recorder for a batch. It paints nothing until [Recorder.Resize].
func NewRecorder(task *gym.Task, lanes int) *Recorder {
	return &Recorder{task: task, filter: filterOf(task), scenes: make([][]Scene, lanes)}
}

// Add moves a lane on by a moment.
func (r *Recorder) Add(lane int, m gym.Moment) {
	scene := Scene{filter: r.filter}
	kept := r.scenes[lane]
	if len(kept) > 0 {
		scene = kept[len(kept)-1]
	}
	if scene.Last {
		kept = kept[:0]
	}
	scene.Add(m)
	r.scenes[lane] = append(kept, scene)
}

// Ticks returns the number of scenes in a lane's latest decision, which is 0 before a reset.
func (r *Recorder) Ticks(lane int) int { return len(r.scenes[lane]) }

// LaneFootprint returns the most bytes that one lane holds: the longest decision, late in an episode.
func (r *Recorder) LaneFootprint() int {
	ticks := 1
	if r.task.Sight.MultiTick {
		ticks = r.task.Rules.MaxInterval
	}
	trial := &Recorder{scenes: make([][]Scene, 1)}
	for tick := range Timeline + ticks {
		m := r.task.BlankMoment()
		m.Tick = int64(tick)
		m.Last = tick < Timeline
		trial.Add(0, m)
	}
	size := footprint.Of(trial.scenes[0])
	if r.filter != nil {
		size += historyFootprint(r.task, ticks)
	}
	return size
}

// FrameSize checks a size that was asked for. 0 asks for [UsualSize].
func (*Recorder) FrameSize(asked int) (int, error) {
	size := cmp.Or(asked, UsualSize)
	return size, CheckSize(size)
}

// Resize readies frames of a checked size, with headroom bytes for the caller before those of [Recorder.RGB].
// It first asks reserve for any memory beyond what it has been granted, and a refusal changes nothing.
func (r *Recorder) Resize(size, headroom int, reserve func(bytes int) error) error {
	if r.painter != nil && r.painter.Size() == size && r.headroom() == headroom {
		return nil
	}
	needed := painterFootprint(r.task, size, headroom)
	if needed > r.reserved {
		if err := reserve(needed - r.reserved); err != nil {
			return err
		}
		r.reserved = needed
	}
	r.allocate(size, headroom)
	return nil
}

func rgbSize(size int) int { return 3*size*size + 1 }

func (r *Recorder) headroom() int { return len(r.message) - rgbSize(r.painter.Size()) }

func (r *Recorder) allocate(size, headroom int) {
	r.painter = NewPainter(r.task, size)
	r.message = make([]byte, headroom+rgbSize(size))
}

// painterFootprint returns what a recorder holds to draw frames of a size.
func painterFootprint(task *gym.Task, size, headroom int) int {
	const letters = 1 << 20
	build := func(pixels int) any {
		trial := &Recorder{task: task}
		trial.allocate(int(math.Sqrt(float64(pixels))), headroom)
		return trial
	}
	shared := []any{task, tabular.Whole(task.Dynamics)}
	// A drawer points into the task's tables, which are counted with the task.
	tables := footprint.Of(drawerOf(task), shared...)
	return letters + footprint.Scaled(size*size, 100*100, build, shared...) - tables
}

// PNG paints the scene that lies back ticks before a lane's latest.
func (r *Recorder) PNG(lane, back int) []byte { return PNG(r.paint(lane, back)) }

// RGB paints the same scene, and returns the headroom followed by three bytes a pixel. The next call overwrites them.
func (r *Recorder) RGB(lane, back int) []byte {
	RGB(r.message[r.headroom():], r.paint(lane, back))
	return r.message[:len(r.message)-1]
}

func (r *Recorder) paint(lane, back int) *image.RGBA {
	scenes := r.scenes[lane]
	return r.painter.Paint(&scenes[len(scenes)-1-back])
}
