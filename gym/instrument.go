package gym

// Instrument is a sensor that belongs to the dynamics. It gives a reading, which need not be the truth.
type Instrument struct {
	Name  string
	Price float64
	// Readings is how many there are. They count from 0.
	Readings int
	Reader   Reader
}

// Reader draws an instrument's readings. Many threads call one value at once.
type Reader interface {
	// Read has an entry for each lane in dst, in truth's columns and in random.
	Read(dst []float64, truth State, random []Stream)
}

// Visible returns the variables that an exact look shows.
func (d *Description) Visible() []Variable { return d.State[:len(d.State)-d.Hidden] }

// UseInstruments makes them the sensors. The sample and the observation are then their last readings,
// each of which begins as one value more than it can read.
func (f *Fitting) UseInstruments(instruments []Instrument) {
	f.Sensors = nil
	var fields []Field
	var streams []StreamSlot
	for i, instrument := range instruments {
		f.Sensors = append(f.Sensors, Sensor{Name: instrument.Name, Price: instrument.Price, Variables: []int{i}})
		f.Readings = append(f.Readings, Variable{Name: instrument.Name, Label: true, Count: instrument.Readings + 1})
		fields = append(fields, Choice(instrument.Name, instrument.Readings+1))
		streams = append(streams, f.KeepStream("readings."+instrument.Name))
	}
	f.Observation = Space{Kind: Discrete}.With(fields...)
	f.Description.Observation = f.Observation
	// Each is read whether or not it was bought, so that policies on one seed meet the same readings.
	f.AfterTicks(func(d *Decision) {
		for i := range instruments {
			instruments[i].Reader.Read(d.Sample[i], d.Truth, d.Streams(streams[i]))
		}
	})
}

// Sampled returns the variables of a sample: the instruments' readings, or else those that an exact look shows.
func (f *Fitting) Sampled() []Variable {
	if f.Readings != nil {
		return f.Readings
	}
	return f.Description.Visible()
}

// Sampled returns the variables of the task's samples.
func (t *Task) Sampled() []Variable { return t.sensing.Sampled() }

// checkSignal refuses any choice or price of looks where the dynamics give a signal.
func (t *Task) checkSignal() error {
	if !t.Description.Signal {
		return nil
	}
	const why = "this task has no looks to buy, since its observation is a signal that comes free after each tick"
	switch {
	case len(t.interfering) > 0:
		name := t.interfering[0].Name
		return Errorf(BadOption, "%s; leave %s out", why, name).In(name)
	case !t.Sight.Direct:
		return Errorf(BadOption, "%s; leave sensing=%s out", why, t.Rules.Sensing).In("sensing")
	case t.Rules.Cost != 0:
		return Errorf(BadOption, "%s; leave cost out", why).In("cost")
	}
	return nil
}
