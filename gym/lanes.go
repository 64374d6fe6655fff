package gym

import (
	"fmt"

	"github.com/peekgym/peekgym/internal/vec"
)

type status uint8

const (
	unstarted status = iota
	running
	ended
)

// lanes is all that changes in a batch, as columns.
type lanes struct {
	truth, seen State
	status      []status
	// ticks counts from the episode's start, and so does decisions where the two differ.
	ticks, decisions []int64
	// Each episode splits its noise streams from episodes, so that
	// neither looks nor the length of past episodes can change the world.
	starts                            []Generator
	episodes, worldNoise, sensorNoise []Stream
	// kept and streams are the sensing rules' own.
	kept    [][]float64
	streams [][]Stream
}

func (t *Task) newLanes(n int) lanes {
	l := lanes{
		truth:       columns[float64](len(t.Description.State), n),
		status:      make([]status, n),
		ticks:       make([]int64, n),
		decisions:   make([]int64, n),
		starts:      make([]Generator, n),
		episodes:    make([]Stream, n),
		worldNoise:  make([]Stream, n),
		sensorNoise: make([]Stream, n),
		streams:     columns[Stream](len(t.sensing.streams), n),
	}
	if t.Sight.Direct {
		l.seen = l.truth[:len(t.Sampled())]
	} else {
		l.seen = columns[float64](len(t.Sampled()), n)
	}
	for _, column := range t.sensing.kept {
		l.kept = append(l.kept, make([]float64, n*column.Width))
	}
	return l
}

// begin sets all but the truth for a new episode. Its first observation is exact and free, unless it is made of readings.
func (l *lanes) begin(lane int, sensing *Fitting) {
	l.status[lane] = running
	l.ticks[lane] = 0
	l.decisions[lane] = 0
	l.worldNoise[lane] = l.episodes[lane].Split()
	l.sensorNoise[lane] = l.episodes[lane].Split()
	for v, column := range l.seen {
		if sensing.Readings == nil {
			column[lane] = l.truth[v][lane]
		} else {
			column[lane] = float64(sensing.Readings[v].Count - 1)
		}
	}
	for k, column := range l.kept {
		kept := &sensing.kept[k]
		for i := lane * kept.Width; i < (lane+1)*kept.Width; i++ {
			column[i] = kept.First
		}
	}
	for k, stream := range sensing.streams {
		parent := l.sensorNoise[lane] ^ stream.salt
		l.streams[k][lane] = parent.Split()
	}
}

// laneColumn is a column's name in a snapshot, and its memory.
type laneColumn struct {
	name   string
	memory []byte
}

func variableColumn(kind string, v int, variable Variable) string {
	return fmt.Sprintf("%s.%d.%s", kind, v, variable.Name)
}

func ruleColumn(name string) string { return "sensing." + name }

// named lists every column.
func (l *lanes) named(t *Task) []laneColumn {
	all := []laneColumn{
		{"status", vec.Bytes(l.status)},
		{"ticks", vec.Bytes(l.ticks)},
		{"decisions", vec.Bytes(l.decisions)},
		{"starts", vec.Bytes(l.starts)},
		{"episodes", vec.Bytes(l.episodes)},
		{"world_noise", vec.Bytes(l.worldNoise)},
		{"sensor_noise", vec.Bytes(l.sensorNoise)},
	}
	for k, column := range t.sensing.kept {
		all = append(all, laneColumn{ruleColumn(column.Name), vec.Bytes(l.kept[k])})
	}
	for k, stream := range t.sensing.streams {
		all = append(all, laneColumn{ruleColumn(stream.name), vec.Bytes(l.streams[k])})
	}
	for v, variable := range t.Description.State {
		all = append(all, laneColumn{variableColumn("truth", v, variable), vec.Bytes(l.truth[v])})
	}
	if t.Sight.Direct {
		return all
	}
	for v, variable := range t.Sampled() {
		all = append(all, laneColumn{variableColumn("seen", v, variable), vec.Bytes(l.seen[v])})
	}
	return all
}
