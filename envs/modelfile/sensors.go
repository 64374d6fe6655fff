package modelfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// sensor is an entry of the key sensors.
type sensor struct {
	price float64
	// rows is by state, and an outcome's Next is a reading. It is nil for a sensor that shows the state.
	rows [][]tabular.Outcome
	// names are the readings, in order of first mention.
	names   []string
	numbers map[string]int
	// width is the length of the rows that are lists.
	width int
}

// addSensors gives the dynamics the sensors of a model that has so many regimes, at least 1.
func (r *reader) addSensors(dynamics *tabular.Hidden, n node, regimes int) (gym.Dynamics, error) {
	all, err := entries(n)
	if err != nil {
		return nil, within(err, "sensors")
	}
	if len(all) > gym.MaxSensors {
		return nil, gym.Errorf(tabular.ModelTooLarge, "line %d: a model may have %d sensors, not %d", n.line, gym.MaxSensors, len(all))
	}
	total := 0
	for _, e := range all {
		name := strings.Clone(e.key.text())
		if err := gym.CheckName(name); err != nil {
			return nil, at(e.key, "sensors: %v", err)
		}
		s, err := r.readSensor(e.value)
		if err != nil {
			return nil, within(err, "sensor %q", name)
		}
		size := regimes * s.size(len(r.terminal))
		total += size
		if total > tabular.MaxValues {
			return nil, gym.Errorf(tabular.ModelTooLarge, "line %d: a model's sensors may have %d chances in all, counted once for each regime",
				e.key.line, tabular.MaxValues)
		}
		if err := r.reserveValues(size); err != nil {
			return nil, err
		}
		dynamics = dynamics.WithSensor(name, s.price, s.readings())
	}
	return dynamics, nil
}

// readSensor reads {cost, readings}, or a price alone.
func (r *reader) readSensor(n node) (*sensor, error) {
	parts := map[string]node{"cost": n}
	var err error
	if !n.is(scalar) {
		if parts, err = record(n, "cost", "readings"); err != nil {
			return nil, err
		}
	}
	if parts["cost"].isEmpty() {
		return nil, at(n, "it needs a cost, which may be 0")
	}
	s := &sensor{numbers: map[string]int{}}
	if s.price, err = r.number(parts["cost"]); err != nil {
		return nil, within(err, "cost")
	}
	if s.price < 0 || s.price > gym.MaxPrice {
		return nil, at(parts["cost"], "its cost must be from 0 to %g, not %g", gym.MaxPrice, s.price)
	}
	if parts["readings"].isEmpty() {
		return s, nil
	}
	if err := r.readReadings(s, parts["readings"]); err != nil {
		return nil, within(err, "readings")
	}
	return s, nil
}

func (r *reader) readReadings(s *sensor, n node) error {
	s.rows = make([][]tabular.Outcome, len(r.terminal))
	err := r.states.each(n, func(state int, typed node) (err error) {
		if s.rows[state], err = r.readReadingRow(s, typed); err != nil {
			return within(err, "state %.60q", r.states.list[state])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for state, row := range s.rows {
		if row == nil && (!r.terminal[state] || len(s.names) == 0) {
			return at(n, "state %.60q has none: give every state a reading, or the probabilities of several", r.states.list[state])
		}
	}
	return nil
}

// readReadingRow reads one reading, probabilities by name, or a list of them for readings that are numbered.
func (r *reader) readReadingRow(s *sensor, n node) ([]tabular.Outcome, error) {
	if n.is(scalar) {
		if n.text() == "" {
			return nil, at(n, "expected a reading, or {reading: probability}, but found nothing")
		}
		return certain(s.mention(n.text())), nil
	}
	if err := s.checkShape(n); err != nil {
		return nil, err
	}
	var w row
	for k := range n.length() {
		name, value := strconv.Itoa(k), n.item(k)
		if n.is(mapping) {
			name, value = n.key(k).text(), n.value(k)
		}
		p, err := r.probability(value)
		if err != nil {
			return nil, within(err, "reading %.60q", name)
		}
		w.add(tabular.Outcome{Probability: p, Next: int32(s.mention(name))}, value.text())
	}
	w.sort()
	return r.normalise(w, n)
}

func (s *sensor) checkShape(row node) error {
	if row.is(mapping) {
		return checkKeys(row)
	}
	if s.width > 0 && row.length() != s.width {
		return at(row, "the list has %d items, and an earlier one has %d", row.length(), s.width)
	}
	s.width = row.length()
	return nil
}

// mention returns a reading's number.
func (s *sensor) mention(name string) int {
	number, known := s.numbers[name]
	if !known {
		number = len(s.names)
		s.names = append(s.names, strings.Clone(name))
		s.numbers[name] = number
	}
	return number
}

// size counts the chances in the sensor's table.
func (s *sensor) size(states int) (count int) {
	if s.rows == nil {
		return states
	}
	for _, row := range s.rows {
		count += len(row)
		if row == nil {
			count += len(s.names)
		}
	}
	return count
}

func (s *sensor) readings() *tabular.Readings {
	if s.rows == nil {
		return nil
	}
	table := &tabular.Readings{Names: slices.Clip(s.names)}
	for _, row := range s.rows {
		for _, o := range row {
			table.Add(int(o.Next), o.Probability)
		}
		if row == nil {
			// Nothing is decided in a terminal state, so its reading need say nothing.
			for reading := range s.names {
				table.Add(reading, 1/float64(len(s.names)))
			}
		}
		table.EndRow()
	}
	return table
}

// parseArraysWithSensors gives a model of arrays any sensors that its header has, in the form of a model file's.
func parseArraysWithSensors(content []byte, reserve gym.Reserve) (gym.Dynamics, error) {
	model, err := parseArrays(content, reserve)
	if err != nil {
		return nil, err
	}
	line, _, _ := bytes.Cut(content[len(arraysMagic):], []byte{'\n'})
	var header struct{ Sensors json.RawMessage }
	// The line may hold a million names, which are not worth reading twice.
	if !bytes.Contains(line, []byte(`"sensors"`)) || json.Unmarshal(line, &header) != nil || header.Sensors == nil {
		return model, nil
	}
	r := &reader{reserve: reserve, states: newNames("state", model.States), terminal: make([]bool, len(model.States))}
	for state := range r.terminal {
		r.terminal[state] = model.Terminal(state)
	}
	sensors, err := r.readDocument(header.Sensors)
	if err != nil {
		return nil, err
	}
	return r.withSensors(model, sensors)
}

// withSensors leaves a model that has none as it is.
func (r *reader) withSensors(model *tabular.Model, sensors node) (gym.Dynamics, error) {
	if sensors.hasNothing() {
		return model, nil
	}
	return r.addSensors(tabular.NewHidden(model), sensors, 1)
}
