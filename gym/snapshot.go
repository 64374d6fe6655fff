package gym

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/peekgym/peekgym/internal/vec"
)

// BadSnapshot is the code for a snapshot that is damaged, or is of another environment.
const BadSnapshot Code = "bad_snapshot"

// A snapshot is snapshotMagic, a line of JSON, each of the lanes' columns, and a CRC-32 of all that.
const (
	snapshotMagic   = "peekgym snapshot\n"
	snapshotVersion = 1
)

type snapshotHeader struct {
	Version   int       `json:"version"`
	Task      string    `json:"task"`
	Lanes     int       `json:"lanes"`
	Autoreset Autoreset `json:"autoreset"`
	Options   Options   `json:"options"`
}

// fingerprint is the task's options, with a hash for any that is long, such as a model.
func (t *Task) fingerprint() Options {
	t.fingerprinting.Do(func() {
		t.printed = t.Options()
		for name, value := range t.printed {
			if text, _ := json.Marshal(value); len(text) > 100 {
				t.printed[name] = fmt.Sprintf("sha256:%x", sha256.Sum256(text))
			}
		}
	})
	return t.printed
}

// memory lists the bytes of every column.
func (l *lanes) memory(direct bool) [][]byte {
	all := [][]byte{
		vec.Bytes(l.status), vec.Bytes(l.ticks), vec.Bytes(l.decisions), vec.Bytes(l.age),
		vec.Bytes(l.starts), vec.Bytes(l.episodes), vec.Bytes(l.worldNoise), vec.Bytes(l.sensorNoise),
	}
	for v := range l.state {
		if all = append(all, vec.Bytes(l.state[v])); !direct {
			all = append(all, vec.Bytes(l.seen[v]))
		}
	}
	return all
}

func totalsUnsaved() error {
	return Errorf(BadSnapshot, "a snapshot holds no totals, so it cannot serve a batch that keeps them")
}

// Snapshot saves every lane, with its random streams and its last sample.
func (e *Engine) Snapshot() ([]byte, error) {
	if e.ledger != nil {
		return nil, totalsUnsaved()
	}
	header, err := json.Marshal(snapshotHeader{snapshotVersion, e.spec.Task, e.spec.Lanes, e.spec.Autoreset, e.task.fingerprint()})
	content := slices.Concat(append([][]byte{[]byte(snapshotMagic), header, {'\n'}}, e.memory(e.task.Sight.Direct)...)...)
	return binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content)), err
}

// Restore returns to a snapshot of the same task, options and batch, from any process, and
// writes every lane's observation to dst. The time limits may differ, if no running lane has
// reached this batch's own. If it fails, nothing has changed.
func (e *Engine) Restore(snapshot []byte, dst *Result) error {
	if e.ledger != nil {
		return totalsUnsaved()
	}
	body, err := e.openSnapshot(snapshot)
	if err != nil {
		return err
	}
	restored := e.task.newLanes(e.spec.Lanes)
	for _, column := range restored.memory(e.task.Sight.Direct) {
		if len(body) < len(column) {
			return Errorf(BadSnapshot, "the snapshot is cut short")
		}
		body = body[copy(column, body):]
	}
	if len(body) > 0 || !e.possible(&restored) {
		return Errorf(BadSnapshot, "the snapshot holds a state that this task cannot be in")
	}
	if err := e.checkTimeLimits(&restored); err != nil {
		return err
	}
	e.lanes = restored
	for lane := 0; lane < e.filmed && e.status[lane] != unstarted; lane++ {
		e.workers[0].filmAsItIs(lane)
	}
	e.observeAll(dst)
	return nil
}

func (e *Engine) openSnapshot(snapshot []byte) (body []byte, err error) {
	rest, ours := bytes.CutPrefix(snapshot, []byte(snapshotMagic))
	line, body, _ := bytes.Cut(rest, []byte{'\n'})
	var h snapshotHeader
	end := len(snapshot) - crc32.Size
	switch {
	case !ours:
		return nil, Errorf(BadSnapshot, "this is not a peekgym snapshot")
	case len(line) > 1<<16 || json.Unmarshal(line, &h) != nil || len(body) < crc32.Size:
		return nil, Errorf(BadSnapshot, "the snapshot is damaged")
	case h.Version != snapshotVersion:
		return nil, Errorf(BadSnapshot, "the snapshot has format version %d, and this peekgym reads version %d", h.Version, snapshotVersion)
	case crc32.ChecksumIEEE(snapshot[:end]) != binary.LittleEndian.Uint32(snapshot[end:]):
		return nil, Errorf(BadSnapshot, "the snapshot is damaged: it does not match its checksum")
	case h.Task != e.spec.Task || h.Lanes != e.spec.Lanes || h.Autoreset != e.spec.Autoreset:
		return nil, Errorf(BadSnapshot, "the snapshot has %d lanes of %.60s under %.20s, and this environment %d of %s under %s",
			h.Lanes, h.Task, h.Autoreset, e.spec.Lanes, e.spec.Task, e.spec.Autoreset)
	}
	delete(h.Options, "max_ticks")
	delete(h.Options, "max_decisions")
	if names := Differences(h.Options, e.task.fingerprint()); len(names) > 0 {
		return nil, Errorf(BadSnapshot, "the snapshot was made with another %s", strings.Join(names, " and ")).In(names[0])
	}
	return body[:len(body)-crc32.Size], nil
}

// checkTimeLimits refuses a running lane whose episode this batch would already have ended.
func (e *Engine) checkTimeLimits(l *lanes) error {
	const message = "lane %d of the snapshot has reached this environment's %s of %d"
	rules := e.spec.Rules
	decisions := l.decisions
	if !e.spec.MultiTick {
		decisions = l.ticks // Decisions of one tick are not counted apart.
	}
	for lane, s := range l.status {
		if s != running {
			continue
		}
		if l.ticks[lane] >= limit(rules.MaxTicks) {
			return Errorf(BadSnapshot, message, lane, "max_ticks", rules.MaxTicks).In("max_ticks")
		}
		if decisions[lane] >= limit(rules.MaxDecisions) {
			return Errorf(BadSnapshot, message, lane, "max_decisions", rules.MaxDecisions).In("max_decisions")
		}
	}
	return nil
}

// possible reports whether the dynamics can safely be given these lanes.
func (e *Engine) possible(l *lanes) bool {
	for lane, s := range l.status {
		inTime := l.ticks[lane] >= 0 && l.decisions[lane] >= 0
		if s > ended || (s == unstarted) != (l.status[0] == unstarted) || !inTime || !(l.age[lane] >= 0) {
			return false
		}
	}
	space := e.task.World.Observation
	observed, rows, part := columns[float64](space.Width(), BlockSize), make([]float32, BlockSize*space.Width()), make(State, len(l.state))
	for _, state := range []State{l.state, l.seen} {
		if slices.ContainsFunc(slices.Concat(state...), func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat32) }) {
			return false
		}
		// A discrete state is an index into tables.
		for from := 0; from < len(l.status) && !space.Continuous(); from += BlockSize {
			n := min(BlockSize, len(l.status)-from)
			window(part, state, from, from+n)
			window(observed, observed, 0, n)
			e.task.Dynamics.Observe(observed, part)
			vec.Interleave(rows, observed)
			if !allowed(rows[:n*space.Width()], space.highs()) {
				return false
			}
		}
	}
	return true
}
