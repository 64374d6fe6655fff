package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/render"
)

func painter(t testing.TB, id string, options gym.Options, size int) *render.Painter {
	task, err := envs.Catalog().Task(id, options)
	require.NoError(t, err)
	return render.NewPainter(task, size)
}

// centre is the mean place, on the stage, of the pixels near a colour.
func centre(frame *image.RGBA, near color.NRGBA) (x, y float64) {
	n, unit := 0.0, float64(frame.Rect.Dx())/3
	for row := int(0.55 * unit); row < int(2.4*unit); row++ {
		for column := range frame.Rect.Dx() {
			if c := frame.RGBAAt(column, row); math.Abs(float64(c.R)-float64(near.R))+math.Abs(float64(c.B)-float64(near.B)) < 40 {
				x, y, n = x+float64(column)/unit-1.5, y+1.44-float64(row)/unit, n+1
			}
		}
	}
	return x / n, y / n
}

func TestTheRodAndItsGhostPointTheirOwnWays(t *testing.T) {
	for _, size := range []int{300, 1000} {
		scene := new(render.Scene)
		scene.Add(gym.Moment{State: []float64{math.Pi / 2, 0}, Seen: []float64{math.Pi, 0}})
		frame := painter(t, "PendulumSkip-v0", nil, size).Paint(scene)
		x, y := centre(frame, render.Blue)
		require.InDeltaSlice(t, []float64{-0.41, 0}, []float64{x, y}, 0.03)
		x, y = centre(frame, render.Orange)
		require.InDeltaSlice(t, []float64{0, -0.41}, []float64{x, y}, 0.06)
	}
}

func TestModelsOfAnySizeMarkTheirState(t *testing.T) {
	for _, length := range []int{2, 7, 8, 20, 21, 5000} {
		p, places := painter(t, "ChainInterval-v0", gym.Options{"length": length}, 300), map[string]bool{}
		for _, state := range []int{0, length - 1} {
			scene := new(render.Scene)
			scene.Add(gym.Moment{Tick: 1, State: []float64{float64(state)}, Seen: []float64{0}, Control: []float32{1}})
			x, y := centre(p.Paint(scene), render.Blue)
			require.Less(t, max(math.Abs(x)/render.Wide, math.Abs(y)), 1.0, length)
			places[fmt.Sprintf("%.2f %.2f", x, y)] = true
		}
		require.Len(t, places, 2, length)
	}
}

func TestAGIFPlaysBackItsFrames(t *testing.T) {
	var file bytes.Buffer
	p, scene, film := painter(t, "PendulumNoise-v0", nil, 200), new(render.Scene), render.NewGIF(&file)
	for tick := range 9 {
		scene.Add(gym.Moment{Tick: int64(tick), State: []float64{0.3 * float64(tick), 0}, Seen: []float64{1, 0}, Looks: []gym.Look{{Accuracy: 0.5, Arrived: true}}})
		before := file.Len()
		require.NoError(t, film.Add(p.Paint(scene), 5))
		require.Greater(t, file.Len(), before, "a frame is written, not kept")
	}
	require.NoError(t, film.Close())
	decoded, err := gif.DecodeAll(&file)
	require.NoError(t, err)
	require.Zero(t, decoded.LoopCount, "it loops for ever")
	require.Len(t, decoded.Image, 9)
	screen := image.NewRGBA(image.Rect(0, 0, 200, 200))
	for _, frame := range decoded.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
	}
	for i, want := range p.Paint(scene).Pix {
		if math.Abs(float64(screen.Pix[i])-float64(want)) > 60 {
			t.Fatalf("pixel %d is %d, not %d", i/4, screen.Pix[i], want)
		}
	}
}

func BenchmarkPaint(b *testing.B) {
	for _, id := range []string{"PendulumSkip-v0", "PendulumNoise-v0", "ChainInterval-v0", "FrozenLake-v1"} {
		p, scene := painter(b, id, nil, render.UsualSize), new(render.Scene)
		for tick := range 150 {
			scene.Add(gym.Moment{Tick: int64(tick), State: []float64{1, 0}, Seen: []float64{2, 0}, Control: []float32{1}, Looks: []gym.Look{{Accuracy: 0.5, Arrived: true}}})
		}
		b.Run(id, func(b *testing.B) {
			for b.Loop() {
				p.Paint(scene)
			}
		})
	}
}

func ExamplePainter() {
	task, _ := envs.Catalog().Task("ChainInterval-v0", nil)
	env, _ := task.New(gym.Batch{})
	var scene render.Scene
	env.Film(1, func(_ int, m gym.Moment) { scene.Add(m) })
	out := gym.NewResult(env.Spec())
	_ = env.Reset(gym.Seeded(0), out)
	_ = env.Step([]float32{0, 4}, out)
	fmt.Println(scene.Tick, scene.Cost, render.NewPainter(task, 300).Paint(&scene).Rect)
	// Output: 5 1 (0,0)-(300,300)
}

func TestEachSensorsTimelineShowsWhatBecameOfItsLooks(t *testing.T) {
	task, err := envs.Catalog().Task("Pendulum-v1", gym.Options{"sensing": "select", "delay": 1, "loss": 0.5, "max_ticks": 4})
	require.NoError(t, err)
	var scene render.Scene
	for tick, looks := range [][]gym.Look{{{}, {}}, {{Accuracy: 1}, {Accuracy: 1}}, {{Arrived: true}, {Accuracy: 1}}} {
		m := task.BlankMoment()
		m.Tick = int64(tick)
		m.Looks = looks
		scene.Add(m)
	}
	frame := render.NewPainter(task, 600).Paint(&scene)
	at := func(sensor, tick int) color.NRGBA {
		return color.NRGBAModel.Convert(frame.At(80+97*tick, 547+17*sensor)).(color.NRGBA)
	}
	require.Equal(t, render.Orange, at(0, 1), "arrived")
	require.Equal(t, render.Paper, at(0, 2), "missed")
	require.Equal(t, render.Grey, at(1, 1), "lost")
	require.NotContains(t, []color.NRGBA{render.Orange, render.Paper, render.Grey}, at(1, 2), "on its way")
	require.Equal(t, 3, scene.Bought)
}

func TestFramesShowTheRegimeAndTheReadings(t *testing.T) {
	const model = "{states: 2, actions: {go: }, regimes: {wet: , dry: }, sensors: {ear: {cost: 1, readings: [hum, knock]}, eye: 1}}"
	p, frames := painter(t, "Tabular-v0", gym.Options{"model": model}, 300), map[string]bool{}
	paint := func(state, seen []float64) *image.RGBA {
		scene := new(render.Scene)
		scene.Add(gym.Moment{State: state, Seen: seen, Looks: make([]gym.Look, 2)})
		frame := p.Paint(scene)
		frames[string(frame.Pix)] = true
		return frame
	}
	for regime := range 2 {
		for reading := range 3 {
			x, _ := centre(paint([]float64{1, float64(regime)}, []float64{float64(reading), 2}), render.Blue)
			require.InDelta(t, 0.45, x, 0.02)
		}
	}
	require.Len(t, frames, 6)
	x, _ := centre(paint([]float64{1, 1}, []float64{1, 0}), render.Orange)
	require.InDelta(t, -0.45, x, 0.1, "an exact sensor rings its state")
}
