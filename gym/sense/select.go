package sense

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/internal/settings"
)

// selection is skip with several sensors, each at its own price.
type selection struct {
	Sensors Sensors `json:"sensors,omitzero" doc:"under select, {name: price} or {name: {cost, fields}}; by default a model's own, or one for each variable"`
}

func (s *selection) Fit(f *gym.Fitting) error {
	variables, instruments := f.Description.Visible(), f.Description.Instruments
	var err error
	switch {
	case len(instruments) > 0:
		err = s.Sensors.choose(f, instruments)
	case len(s.Sensors) == 0:
		f.Sensors, err = oneForEach(variables)
	default:
		f.Sensors, err = s.Sensors.resolve(variables)
	}
	if err != nil {
		return gym.Errorf(gym.BadOption, "option sensors: %v", err).In("sensors")
	}
	if len(s.Sensors)+len(instruments) > 0 && !f.Given("cost") {
		f.Rules.Cost = 1
	}
	return new(skip).Fit(f)
}

// oneForEach shares the price of one look.
func oneForEach(variables []gym.Variable) ([]gym.Sensor, error) {
	names := parts(variables)
	if len(names) > gym.MaxSensors {
		return nil, fmt.Errorf("%d variables would make more than %d sensors; group them", len(names), gym.MaxSensors)
	}
	var all Sensors
	for _, name := range names {
		all = append(all, Sensor{Name: name, Cost: 1 / float64(len(names))})
	}
	return all.resolve(variables)
}

// Sensor is an entry of the option sensors. With no Fields, its name is that of a state variable.
type Sensor struct {
	Name   string   `json:"-"`
	Cost   float64  `json:"cost"`
	Fields []string `json:"fields"`
}

// Sensors is the option sensors. Go's maps have no order, so this is how Go gives one.
type Sensors []Sensor

func (all Sensors) resolve(variables []gym.Variable) (sensors []gym.Sensor, err error) {
	owners := make([]string, len(variables))
	for _, given := range all {
		sensor := gym.Sensor{Name: given.Name, Price: given.Cost}
		fields := given.Fields
		if fields == nil {
			fields = []string{given.Name}
		}
		for _, field := range fields {
			found, err := named(variables, field)
			if err != nil {
				return nil, err
			}
			for _, v := range found {
				if owners[v] != "" {
					return nil, fmt.Errorf("%s is shown by %s and again by %s, but it has one sample and one age; give it to one", field, owners[v], given.Name)
				}
				owners[v] = given.Name
			}
			sensor.Variables = append(sensor.Variables, found...)
		}
		sensors = append(sensors, sensor)
	}
	return sensors, nil
}

// choose uses the instruments that are named, at the prices given, or else all of them at their own.
func (all Sensors) choose(f *gym.Fitting, instruments []gym.Instrument) error {
	if len(all) == 0 {
		f.UseInstruments(instruments)
		return nil
	}
	var names []string
	for _, instrument := range instruments {
		names = append(names, instrument.Name)
	}
	var chosen []gym.Instrument
	for _, given := range all {
		i := slices.Index(names, given.Name)
		if i < 0 {
			return errors.New(settings.Unknown("sensor", given.Name, names))
		}
		if given.Fields != nil {
			return fmt.Errorf("%s has readings of its own, so it takes a price and no fields", given.Name)
		}
		instrument := instruments[i]
		instrument.Price = given.Cost
		chosen = append(chosen, instrument)
	}
	f.UseInstruments(chosen)
	return nil
}

// MarshalJSON writes an object whose keys are in the sensors' order.
func (all Sensors) MarshalJSON() ([]byte, error) {
	if all == nil {
		return []byte("null"), nil
	}
	var entries [][]byte
	for _, sensor := range all {
		var value any = sensor
		if sensor.Fields == nil {
			value = sensor.Cost
		}
		entry, err := json.Marshal(map[string]any{sensor.Name: value})
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry[1:len(entry)-1])
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(entries, []byte{','})), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (all *Sensors) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return fmt.Errorf(`must give each sensor's price by its name, as in {"angle": 1, "speed": 0.1}, not %.40s`, text)
	}
	*all = nil
	for decoder.More() {
		// The text is known to be valid JSON.
		key, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		name, _ := key.(string)
		if err := all.checkName(name); err != nil {
			return err
		}
		sensor, err := readSensor(name, value)
		if err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		*all = append(*all, sensor)
	}
	return nil
}

func (all *Sensors) checkName(name string) error {
	switch {
	case len(*all) == gym.MaxSensors:
		return fmt.Errorf("there may be at most %d", gym.MaxSensors)
	case slices.ContainsFunc(*all, func(s Sensor) bool { return s.Name == name }):
		return fmt.Errorf("%s is given twice", name)
	}
	return gym.CheckName(name)
}

func readSensor(name string, text json.RawMessage) (Sensor, error) {
	var read struct {
		Cost   *float64
		Fields []json.RawMessage
	}
	var target any = &read.Cost
	if text[0] == '{' {
		target = &read
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(target) != nil || read.Cost == nil {
		return Sensor{}, fmt.Errorf(`must be a price, or {"cost": price, "fields": [names]}, not %.60s`, text)
	}
	if *read.Cost < 0 || *read.Cost > gym.MaxPrice {
		return Sensor{}, fmt.Errorf("must have a price from 0 to %g, not %v", gym.MaxPrice, *read.Cost)
	}
	if read.Fields != nil && len(read.Fields) == 0 {
		return Sensor{}, errors.New("has no fields")
	}
	sensor := Sensor{Name: name, Cost: *read.Cost}
	for _, field := range read.Fields {
		// Variables that are named by their positions may be given as numbers.
		variable := string(field)
		_ = json.Unmarshal(field, &variable)
		sensor.Fields = append(sensor.Fields, variable)
	}
	return sensor, nil
}
