package wire

import "github.com/peekgym/peekgym/gym"

// View chooses a frame: a lane, how many ticks back in its latest decision, and the side in pixels.
// It is also the body of a binary render.
type View struct {
	Lane int `json:"lane"`
	Back int `json:"back"`
	Size int `json:"size"`
}

// Render asks for a frame.
type Render struct {
	Target
	View
}

// Picture is the reply to Render. Ticks is how many the lane's latest decision has.
type Picture struct {
	PNG   []byte `json:"png"`
	Ticks int    `json:"ticks"`
}

// Live is one of a server's environments.
type Live struct {
	Live    uint64 `json:"live"`
	Task    string `json:"task"`
	Sensing string `json:"sensing"`
	Lanes   int    `json:"lanes"`
	Steps   uint64 `json:"steps"`
}

// Lives is the reply to live.
type Lives struct {
	Envs []Live `json:"envs"`
}

// Watch asks for a live environment's latest moments.
type Watch struct {
	Envelope
	Live uint64 `json:"live"`
}

// Watched is the reply to Watch. Only the first names the task.
type Watched struct {
	Task    string       `json:"task,omitempty"`
	Options Options      `json:"options,omitempty"`
	Moments []gym.Moment `json:"moments,omitempty"`
}
