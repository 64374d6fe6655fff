package gym

// Moment is one lane just after one tick, or at the start of an episode if Tick is 0.
// It holds the truth, so it is for pictures, and never for policies.
type Moment struct {
	Tick    int64     `json:"tick"`
	State   []float64 `json:"state"`
	Seen    []float64 `json:"seen"`
	Control []float32 `json:"control"`
	// Reward is the task's, and Paid the fee. Neither is discounted.
	Reward float64 `json:"reward"`
	Paid   float64 `json:"paid"`
	// Accuracy is the share of an exact look that this tick ended in.
	Accuracy float64 `json:"accuracy"`
	// NextLook is the ticks that its decision has left, or would have but for an ending.
	NextLook int `json:"next_look"`
	// Last marks a decision's last tick, and Ended an episode's.
	Last  bool `json:"last"`
	Ended bool `json:"ended"`
}

// Film has each tick of the first so many lanes given to a camera; 0 lanes stops it. The
// camera may keep the moments. It may be called from several threads, but one for each lane.
// Filming changes no result, and costs nothing when it is off.
func (e *Engine) Film(lanes int, camera func(lane int, m Moment)) {
	e.filmed, e.camera = lanes, camera
}

// Task returns the engine's task.
func (e *Engine) Task() *Task { return e.task }

func across[T any](columns [][]T, i int) []T {
	row := make([]T, len(columns))
	for k, column := range columns {
		row[k] = column[i]
	}
	return row
}

func (w *worker) filmAsItIs(lane int) {
	w.camera(lane, Moment{Tick: w.ticks[lane], State: across(w.state, lane), Seen: across(w.seen, lane), Accuracy: 1, Last: true})
}

// filmStretch films the packed lanes that have ticks to go. The rest wait until they have been sensed.
func (w *worker) filmStretch(now elapsed) {
	s := w.stretch
	for k, reward := range s.Reward {
		i := int(s.lane[k])
		lane := w.from + i
		if s.latest[i] = reward; lane < w.filmed && w.status[lane] == running && !s.leaving[k] && !s.Terminated[k] {
			w.camera(lane, Moment{
				Tick: w.ticks[lane] + int64(now.ticks), State: across(s.State, k), Seen: across(w.seen, lane), Control: across(s.Control, k),
				Reward: reward, NextLook: int(w.decision.Ticks[i] - now.ticks),
			})
		}
	}
}

// filmDecision films each lane's last tick.
func (w *worker) filmDecision() {
	for lane := w.from; lane < min(w.to, w.filmed); lane++ {
		if w.status[lane] != running {
			continue
		}
		i, outcome := lane-w.from, w.spec.Outcome(w.out, lane)
		m := Moment{
			Tick: w.ticks[lane], State: across(w.state, lane), Seen: across(w.seen, lane), Reward: outcome.TaskReward, Last: true,
			Control: across(w.task.Sensor.Control(&w.decision, outcome.Ticks-1), i), Ended: w.out.Done(lane),
		}
		if !w.spec.Priced {
			m.Accuracy = 1
		} else if outcome.Looked {
			m.Accuracy = w.decision.Accuracy[i]
		}
		if m.Paid = m.Accuracy * w.spec.Rules.Cost; w.spec.MultiTick {
			m.Reward, m.NextLook = w.stretch.latest[i], int(w.decision.Ticks[i])-outcome.Ticks
		}
		w.camera(lane, m)
	}
}
