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
	// Looks has an entry for each sensor.
	Looks []Look `json:"looks"`
	// Shown holds the fields that the sensing adds to the observation, such as ages.
	Shown []float64 `json:"shown,omitempty"`
	// NextLook is the ticks that its decision has left, or would have but for an ending.
	NextLook int `json:"next_look"`
	// Last marks a decision's last tick, and Ended an episode's.
	Last  bool `json:"last"`
	Ended bool `json:"ended"`
	// Terminated marks an ending that is the world's own, not a time limit's.
	Terminated bool `json:"terminated,omitempty"`
	// Resumed marks a watcher's first moment after a pause, in which it may have missed some.
	Resumed bool `json:"resumed,omitempty"`
}

// Look is what became of a sensor on one tick.
type Look struct {
	// Accuracy is the share of an exact look that was paid for.
	Accuracy float64 `json:"accuracy"`
	// Arrived is true if a sample came, which may be that of an earlier look.
	Arrived bool `json:"arrived"`
}

// BlankMoment returns one of zeros, as large as any of the task's.
func (t *Task) BlankMoment() Moment {
	return Moment{
		State:   make([]float64, len(t.Description.State)),
		Seen:    make([]float64, len(t.Sampled())),
		Control: make([]float32, t.Description.Control.Width()),
		Looks:   make([]Look, len(t.Sight.Sensors)),
		Shown:   make([]float64, len(t.sensing.shown)),
	}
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

// moment is a lane as it stands between decisions, with no look.
func (w *worker) moment(lane int) Moment {
	m := Moment{Tick: w.ticks[lane], State: across(w.truth, lane), Seen: across(w.seen, lane), Looks: make([]Look, len(w.task.Sight.Sensors))}
	for _, slot := range w.task.sensing.shown {
		m.Shown = append(m.Shown, w.kept[slot][lane])
	}
	return m
}

var exactLook = Look{Accuracy: 1, Arrived: true}

func (w *worker) filmAsItIs(lane int) {
	m := w.moment(lane)
	m.Last = true
	if w.task.Sight.Readings == nil {
		for s := range m.Looks {
			m.Looks[s] = exactLook
		}
	}
	w.camera(lane, m)
}

// filmStretch films the packed lanes that have ticks to go. The rest wait until they have been sensed.
func (w *worker) filmStretch(now elapsed) {
	s := w.stretch
	for k, reward := range s.Reward {
		lane := int(s.lane[k])
		s.latest[lane-w.from] = reward
		if lane >= w.filmed || s.leaving[k] || s.Terminated[k] {
			continue
		}
		m := w.moment(lane)
		m.Tick += int64(now.ticks)
		m.State = across(s.State, k)
		m.Control = across(s.Control, k)
		m.Reward = reward
		m.NextLook = int(w.decision.Ticks[lane-w.from] - now.ticks)
		w.camera(lane, m)
	}
}

// filmDecision films each lane's last tick.
func (w *worker) filmDecision() {
	d := &w.decision
	for lane := w.from; lane < min(w.to, w.filmed); lane++ {
		if w.status[lane] != running {
			continue
		}
		i := lane - w.from
		outcome := w.spec.Outcome(w.out, lane)
		m := w.moment(lane)
		m.Control = across(w.task.sensing.Control(d, outcome.Ticks-1), i)
		m.Reward = outcome.TaskReward
		m.Paid, _ = w.bought(i)
		m.Last = true
		m.Ended = w.out.Done(lane)
		m.Terminated = w.out.Terminated[lane]
		for s := range m.Looks {
			m.Looks[s] = exactLook
			if w.spec.Priced {
				m.Looks[s] = Look{d.Accuracy[s][i], d.Arrived[s][i]}
			}
		}
		if w.spec.MultiTick {
			m.Reward = w.stretch.latest[i]
			m.NextLook = int(d.Ticks[i]) - outcome.Ticks
		}
		w.camera(lane, m)
	}
}
