// Package window plays scenes on screen. The window itself needs cgo and GLFW, and is built only with the tag glfw.
package window

import (
	"fmt"
	"time"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/render"
)

// Feed is where a player's moments come from. Next must not wait: it reports false if it has none yet.
type Feed interface {
	Next() (m gym.Moment, ok bool, err error)
	// Skip gives up the present episode.
	Skip()
}

// Command is something that the viewer asks for.
type Command int

// The commands.
const (
	Pause Command = iota + 1
	Step
	Faster
	Slower
	NextEpisode
)

// Player moves a scene on in time.
type Player struct {
	Task *gym.Task
	Name string
	Feed Feed
	// Rate is in ticks a second.
	Rate   float64
	Paused bool

	scene render.Scene
	// owed counts moments to show at once; due is when the next is shown otherwise.
	owed int
	due  time.Time
}

// Do obeys a command.
func (p *Player) Do(command Command) {
	switch command {
	case Pause:
		p.Paused = !p.Paused
	case Step:
		p.Paused = true
		p.owed++
	case Faster:
		p.Rate = min(2*p.Rate, 2560)
	case Slower:
		p.Rate = max(p.Rate/2, 0.25)
	case NextEpisode:
		p.Feed.Skip()
		p.owed = 1
	}
}

// advance shows every moment that is due, and reports whether there was one.
func (p *Player) advance(now time.Time) (moved bool, err error) {
	if p.scene.State == nil {
		p.owed = max(p.owed, 1)
	}
	// After a pause or a stall it carries on from now, and does not rush to catch up.
	if now.Sub(p.due) > 100*time.Millisecond {
		p.due = now
	}
	for p.owed > 0 || !p.Paused && !p.due.After(now) {
		m, ok, err := p.Feed.Next()
		if !ok {
			return moved, err
		}
		if p.scene.State == nil && p.Task != nil {
			p.scene = *render.NewScene(p.Task)
		}
		p.scene.Add(m)
		ticks := 1.0
		if m.Ended {
			ticks = 15
		}
		if p.owed > 0 {
			p.owed, p.due = p.owed-1, now
		}
		moved, p.due = true, p.due.Add(time.Duration(min(ticks/p.Rate, max(1, 1/p.Rate))*float64(time.Second)))
	}
	return moved, nil
}

func (p *Player) title() string {
	state := fmt.Sprintf("%g ticks/s", p.Rate)
	if p.Paused {
		state = "paused"
	}
	return fmt.Sprintf("peekgym: %s, tick %d, %s", p.Name, p.scene.Tick, state)
}

// Keys says how to control the window.
const Keys = "space pauses, right steps, up and down change speed, n goes to the next episode, q quits"
