//go:build glfw

package window

// One image needs only these few calls of OpenGL 1.1, which a whole binding would take minutes to build.

/*
#cgo darwin CFLAGS: -DGL_SILENCE_DEPRECATION
#cgo darwin LDFLAGS: -framework OpenGL
#cgo windows LDFLAGS: -lopengl32
#cgo !darwin,!windows LDFLAGS: -lGL
#ifdef __APPLE__
#include <OpenGL/gl.h>
#else
#include <GL/gl.h>
#endif

static void present(int width, int height, int size, void *pixels) {
	glViewport(0, 0, width, height);
	glClearColor(1, 1, 1, 1);
	glClear(GL_COLOR_BUFFER_BIT);
	glRasterPos2f(-1, -1);
	glBitmap(0, 0, 0, 0, (width - size) / 2, (height + size) / 2, 0);
	glPixelZoom(1, -1);
	glDrawPixels(size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime"
	"time"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/peekgym/peekgym/render"
)

// GLFW must be called from the main thread.
func init() { runtime.LockOSThread() }

var commands = map[glfw.Key]Command{
	glfw.KeySpace: Pause, glfw.KeyRight: Step, glfw.KeyUp: Faster, glfw.KeyDown: Slower, glfw.KeyN: NextEpisode,
}

// Check says whether a window can be opened. It must be called from the main goroutine.
func Check() (err error) {
	// With no display, Init only logs its failure, and the next call panics.
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	defer func() {
		if recover() != nil || err != nil {
			err = errors.New("there is no display to open a window on: record with --gif FILE, or set DISPLAY")
		}
	}()
	if err = glfw.Init(); err == nil {
		glfw.DefaultWindowHints()
		glfw.GetPrimaryMonitor()
	}
	return err
}

// Show plays in a window until it is closed or ctx ends. It must be called from the main goroutine.
func Show(ctx context.Context, player *Player, size int) error {
	if err := Check(); err != nil {
		return err
	}
	defer glfw.Terminate()
	glfw.WindowHint(glfw.ScaleToMonitor, glfw.True)
	window, err := glfw.CreateWindow(size, size, player.title(), nil, nil)
	if err != nil || window == nil {
		return fmt.Errorf("the display gave no OpenGL window (%v): record with --gif FILE", err) //nolint:errorlint // It may be nil.
	}
	window.MakeContextCurrent()
	stale := true
	window.SetRefreshCallback(func(*glfw.Window) { stale = true })
	window.SetFramebufferSizeCallback(func(*glfw.Window, int, int) { stale = true })
	window.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
		if action != glfw.Release {
			window.SetShouldClose(key == glfw.KeyQ || key == glfw.KeyEscape || window.ShouldClose())
			player.Do(commands[key])
			stale = true
		}
	})
	var painter *render.Painter
	for !window.ShouldClose() && ctx.Err() == nil {
		moved, err := player.advance(time.Now())
		if err != nil {
			return err
		}
		if (moved || stale) && player.scene.State != nil {
			// The scene is drawn afresh at the screen's own resolution, never scaled.
			width, height := window.GetFramebufferSize()
			if side := min(max(min(width, height), render.MinSize), render.MaxSize); painter == nil || painter.Size() != side {
				painter = render.NewPainter(player.Task, side)
			}
			C.present(C.int(width), C.int(height), C.int(painter.Size()), unsafe.Pointer(&painter.Paint(&player.scene).Pix[0]))
			window.SwapBuffers()
			window.SetTitle(player.title())
			stale = false
		}
		glfw.WaitEventsTimeout(1.0 / 120)
	}
	return nil
}
