package cli

import (
	"context"
	"errors"
	"io"
	"math"
	"time"

	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/render"
)

// record saves one episode. An interrupt, or a live environment's closing, saves what there is of it.
func (f *watchFlags) record(ctx context.Context) (err error) {
	painter, scene := render.NewPainter(f.player.Task, f.size), render.NewScene(f.player.Task)
	if f.gif == "" {
		err = f.playEpisode(ctx, scene, func() error { return nil })
	} else {
		delay := min(max(2, int(math.Round(100/f.player.Rate))), 6000)
		err = atomicfile.Stream(f.gif, func(file io.Writer) error {
			film := render.NewGIF(file)
			if err := f.playEpisode(ctx, scene, func() error { return film.Add(painter.Paint(scene), delay) }); err != nil {
				return err
			}
			return film.Close()
		})
	}
	if err != nil || f.png == "" {
		return err
	}
	return atomicfile.Write(f.png, render.PNG(painter.Paint(scene)))
}

// playEpisode moves a scene through an episode, and calls show at each tick.
func (f *watchFlags) playEpisode(ctx context.Context, scene *render.Scene, show func() error) error {
	for frames := 0; frames <= f.ticks && !scene.Ended && ctx.Err() == nil; {
		m, ok, err := f.player.Feed.Next()
		if frames > 0 && (errors.Is(err, errClosed) || ok && m.Tick != scene.Tick+1) {
			break
		}
		if err != nil {
			return err
		}
		if !ok {
			time.Sleep(20 * time.Millisecond)
			continue
		}
		scene.Add(m)
		frames++
		if err := show(); err != nil {
			return err
		}
	}
	if scene.State == nil {
		return errors.New("interrupted before anything was recorded")
	}
	return nil
}
