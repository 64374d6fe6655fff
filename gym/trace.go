package gym

import "slices"

// Trace gathers the first episode of each lane, tick by tick. It holds the truth, so it is for analysts, and never for policies.
type Trace struct {
	task    *Task
	moments [][]Moment
	over    []bool
}

// NewTrace makes a trace. Its Add is a camera for [Engine.Film].
func NewTrace(task *Task, lanes int) *Trace {
	return &Trace{task, make([][]Moment, lanes), make([]bool, lanes)}
}

// Add keeps a tick.
func (t *Trace) Add(lane int, m Moment) {
	if m.Tick > 0 && !t.over[lane] {
		t.moments[lane] = append(t.moments[lane], m)
		t.over[lane] = m.Ended
	}
}

// Forget drops the ticks so far.
func (t *Trace) Forget() { clear(t.moments) }

// Restart also has every lane followed again, for after a reset.
func (t *Trace) Restart() {
	t.Forget()
	clear(t.over)
}

// TraceColumn has a row for each tick.
type TraceColumn struct {
	Name string `json:"name"`
	// Dtype is NumPy's name for the type that holds its values.
	Dtype string `json:"dtype"`
	// Fields names the values of a row. With none, a row is one value.
	Fields []string  `json:"fields,omitempty"`
	Values []float64 `json:"values"`

	// add appends a moment's row.
	add func(values []float64, episode int, m *Moment) []float64
}

// Columns returns the ticks so far, lane by lane. Lane i is episode first+i.
func (t *Trace) Columns(first int) []TraceColumn {
	all := t.task.traceColumns()
	for c := range all {
		column := &all[c]
		column.Values = []float64{}
		for lane, moments := range t.moments {
			for i := range moments {
				column.Values = column.add(column.Values, first+lane, &moments[i])
			}
		}
	}
	return all
}

func (t *Task) traceColumns() []TraceColumn {
	single := func(name, dtype string, value func(episode int, m *Moment) float64) TraceColumn {
		add := func(values []float64, episode int, m *Moment) []float64 { return append(values, value(episode, m)) }
		return TraceColumn{Name: name, Dtype: dtype, add: add}
	}
	rows := func(name, dtype string, fields []string, row func(m *Moment) []float64) TraceColumn {
		add := func(values []float64, _ int, m *Moment) []float64 { return append(values, row(m)...) }
		return TraceColumn{Name: name, Dtype: dtype, Fields: fields, add: add}
	}
	spec, control := t.Spec(Batch{}), t.Description.Control
	all := []TraceColumn{
		single("episode", "int64", func(episode int, _ *Moment) float64 { return float64(episode) }),
		single("tick", "int64", func(_ int, m *Moment) float64 { return float64(m.Tick) }),
		rows("truth", "float64", variableNames(t.Description.State), func(m *Moment) []float64 { return m.State }),
		rows("sample", "float64", variableNames(t.Sampled()), func(m *Moment) []float64 { return m.Seen }),
		rows("observation", spec.Observation.dtype(), spec.Observation.names(), t.observer()),
		rows("control", control.dtype(), control.names(), func(m *Moment) []float64 { return widened(m.Control) }),
		single("looked", "bool", func(_ int, m *Moment) float64 { return flag(slices.ContainsFunc(m.Looks, Look.paid)) }),
		single("task_reward", "float64", func(_ int, m *Moment) float64 { return m.Reward }),
		single("cost", "float64", func(_ int, m *Moment) float64 { return m.Paid }),
	}
	bySensor := func(name, dtype string, value func(Look) float64) {
		all = append(all, rows(name, dtype, spec.Sensors, func(m *Moment) (row []float64) {
			for _, look := range m.Looks {
				row = append(row, value(look))
			}
			return row
		}))
	}
	if len(spec.Sensors) > 0 {
		bySensor("bought", "bool", func(l Look) float64 { return flag(l.paid()) })
	}
	if spec.Arrivals {
		bySensor("arrived", "bool", func(l Look) float64 { return flag(l.Arrived) })
	}
	if t.Sight.Action.Has(RoleBeta) {
		bySensor("accuracy", "float64", func(l Look) float64 { return l.Accuracy })
	}
	return all
}

// observer returns a function that gives the observation which a moment's sample makes.
func (t *Task) observer() func(m *Moment) []float64 {
	state := columns[float64](len(t.Sampled()), 1)
	observed := columns[float64](t.Description.Observation.Width(), 1)
	return func(m *Moment) []float64 {
		for v, x := range m.Seen {
			state[v][0] = x
		}
		t.observe(observed, state)
		return append(across(observed, 0), m.Shown...)
	}
}

func (l Look) paid() bool { return l.Accuracy > 0 }

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func widened(row []float32) (wide []float64) {
	for _, x := range row {
		wide = append(wide, float64(x))
	}
	return wide
}

func variableNames(variables []Variable) (names []string) {
	for _, v := range variables {
		names = append(names, v.Name)
	}
	return names
}

func (s Space) names() (names []string) {
	for _, f := range s.Fields {
		names = append(names, f.Name)
	}
	return names
}

func (s Space) dtype() string {
	if s.Continuous() {
		return "float32"
	}
	return "int64"
}
