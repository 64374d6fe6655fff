package gym

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// BadSnapshot is the code for a snapshot that is damaged, or is of another environment.
const BadSnapshot Code = "bad_snapshot"

// A snapshot is snapshotMagic, a line of JSON, the columns that the JSON lists, and a CRC-32 of all that.
const (
	snapshotMagic     = "peekgym snapshot\n"
	snapshotVersion   = 2
	maxSnapshotHeader = 1 << 20
)

type snapshotHeader struct {
	Version   int           `json:"version"`
	Task      string        `json:"task"`
	Lanes     int           `json:"lanes"`
	Autoreset Autoreset     `json:"autoreset"`
	Options   StoredOptions `json:"options"`
	Columns   []savedColumn `json:"columns"`
}

type savedColumn struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

// hashedOptions is the task's options, with a hash for any that is long, such as a model.
func (t *Task) hashedOptions() Options {
	options := t.Options()
	for name, value := range options {
		if text, _ := json.Marshal(value); len(text) > 100 {
			options[name] = fmt.Sprintf("sha256:%x", sha256.Sum256(text))
		}
	}
	return options
}

func (e *Engine) checkSavable() error {
	if e.ledger != nil {
		return Errorf(BadSnapshot, "a snapshot holds no totals, so it cannot serve a batch that keeps them")
	}
	return nil
}

// Snapshot saves every lane, with its random streams and its sensing's state. A world that is outside must be saved by its owner.
func (e *Engine) Snapshot() ([]byte, error) {
	if err := e.checkSavable(); err != nil {
		return nil, err
	}
	header := snapshotHeader{snapshotVersion, e.spec.Task, e.spec.Lanes, e.spec.Autoreset, e.task.fingerprint(), nil}
	var body [][]byte
	for _, column := range e.named(e.task) {
		header.Columns = append(header.Columns, savedColumn{column.name, len(column.memory)})
		body = append(body, column.memory)
	}
	line, err := json.Marshal(header)
	content := slices.Concat(append([][]byte{[]byte(snapshotMagic), line, {'\n'}}, body...)...)
	return binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content)), err
}

// Restore returns to a snapshot of the same task, options and batch, from any process, and
// writes every lane's observation to dst. The time limits may differ, if no running lane has
// reached this batch's own. If it fails, nothing has changed.
func (e *Engine) Restore(snapshot []byte, dst *Result) error {
	if err := e.checkSavable(); err != nil {
		return err
	}
	header, body, err := openSnapshot(snapshot)
	if err != nil {
		return err
	}
	if err := e.checkOrigin(header); err != nil {
		return err
	}
	if header.Version == 1 {
		header.Columns = version1Columns(e.task, header.Lanes)
	}
	restored, err := e.readLanes(header.Columns, body)
	if err != nil {
		return err
	}
	if err := e.checkTimeLimits(&restored); err != nil {
		return err
	}
	// The workers hold windows on the present columns.
	present := e.named(e.task)
	for i, column := range restored.named(e.task) {
		copy(present[i].memory, column.memory)
	}
	for lane := 0; lane < e.filmed && e.status[lane] != unstarted; lane++ {
		e.workers[0].filmAsItIs(lane)
	}
	e.observeAll(dst)
	return nil
}

func openSnapshot(snapshot []byte) (header snapshotHeader, body []byte, err error) {
	rest, ours := bytes.CutPrefix(snapshot, []byte(snapshotMagic))
	line, body, _ := bytes.Cut(rest, []byte{'\n'})
	end := len(snapshot) - crc32.Size
	switch {
	case !ours:
		return header, nil, Errorf(BadSnapshot, "this is not a peekgym snapshot")
	case len(line) > maxSnapshotHeader || json.Unmarshal(line, &header) != nil || len(body) < crc32.Size:
		return header, nil, Errorf(BadSnapshot, "the snapshot is damaged")
	case header.Version < 1 || header.Version > snapshotVersion:
		return header, nil, Errorf(BadSnapshot, "the snapshot has format version %d, and this peekgym reads those up to %d", header.Version, snapshotVersion)
	case crc32.ChecksumIEEE(snapshot[:end]) != binary.LittleEndian.Uint32(snapshot[end:]):
		return header, nil, Errorf(BadSnapshot, "the snapshot is damaged: it does not match its checksum")
	}
	return header, body[:len(body)-crc32.Size], nil
}

func (e *Engine) checkOrigin(h snapshotHeader) error {
	if h.Task != e.spec.Task || h.Lanes != e.spec.Lanes || h.Autoreset != e.spec.Autoreset {
		return Errorf(BadSnapshot, "the snapshot has %d lanes of %.60s under %.20s, and this environment %d of %s under %s",
			h.Lanes, h.Task, h.Autoreset, e.spec.Lanes, e.spec.Task, e.spec.Autoreset)
	}
	saved := e.task.Complete(h.Options)
	delete(saved, "max_ticks")
	delete(saved, "max_decisions")
	if names := Differences(saved, e.task.Complete(e.task.fingerprint())); len(names) > 0 {
		return Errorf(BadSnapshot, "the snapshot was made with another %s", strings.Join(names, " and ")).In(names[0])
	}
	return nil
}

// readLanes takes from a snapshot's columns those that the task has.
func (e *Engine) readLanes(listed []savedColumn, body []byte) (lanes, error) {
	saved := map[string][]byte{}
	for _, column := range listed {
		if column.Bytes < 0 || column.Bytes > len(body) {
			return lanes{}, Errorf(BadSnapshot, "the snapshot is cut short")
		}
		saved[column.Name] = body[:column.Bytes]
		body = body[column.Bytes:]
	}
	restored := e.task.newLanes(e.spec.Lanes)
	for _, column := range restored.named(e.task) {
		if len(saved[column.name]) != len(column.memory) {
			return lanes{}, Errorf(BadSnapshot, "the snapshot has no column %s of %d bytes", column.name, len(column.memory))
		}
		copy(column.memory, saved[column.name])
	}
	if len(body) > 0 || !e.possible(&restored) {
		return lanes{}, Errorf(BadSnapshot, "the snapshot holds a state that this task cannot be in")
	}
	return restored, nil
}

// version1Columns names the columns of the first format, which had them in one order, and always had an age.
func version1Columns(t *Task, lanes int) []savedColumn {
	word := 8 * lanes
	all := []savedColumn{
		{"status", lanes}, {"ticks", word}, {"decisions", word}, {ruleColumn("age"), word},
		{"starts", 4 * word}, {"episodes", word}, {"world_noise", word}, {"sensor_noise", word},
	}
	for v, variable := range t.Description.State {
		all = append(all, savedColumn{variableColumn("truth", v, variable), word})
		if !t.Sight.Direct {
			all = append(all, savedColumn{variableColumn("seen", v, variable), word})
		}
	}
	return all
}
