package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
	"github.com/peekgym/peekgym/gym/wire"
	"github.com/peekgym/peekgym/internal/atomicfile"
	"github.com/peekgym/peekgym/internal/safetensors"
	"github.com/peekgym/peekgym/internal/vec"
)

const (
	fileFormat  = "peekgym-policy"
	fileVersion = "2"
	// headerChecksumKey is new in version 2.
	headerChecksumKey = "header_crc32"
)

// Fit is what a task must share with a policy's own for the policy to play it.
type Fit struct {
	Sensing     string    `json:"sensing"`
	Action      gym.Space `json:"action_space"`
	Observation gym.Space `json:"observation_space"`
	// Names is a checksum of a tabular model's states and actions, and of any readings.
	Names uint32 `json:"names,omitempty"`
}

// FitOf describes a task. The action space is the one before any flattening.
func FitOf(task *gym.Task) Fit {
	fit := Fit{Sensing: task.Rules.Sensing, Action: task.Sight.Action, Observation: task.Sight.Observation}
	tables := tabular.Sketch(task)
	if tables == nil {
		return fit
	}
	// Regimes are left out: no observation or action names one, and a policy may well be tried in a world that has others.
	fit.Names = namesChecksum(tables.Shown, tables.Model.Actions)
	add := func(readings *tabular.Readings) {
		fit.Names = crc32.Update(fit.Names, crc32.IEEETable, fmt.Appendf(nil, " %q", readings.Names))
	}
	for _, gauge := range tables.Gauges {
		add(gauge.Readings)
	}
	if tables.Signal != nil {
		add(tables.Signal)
	}
	return fit
}

func namesChecksum(states, actions []string) uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q", states, actions))
}

func (f Fit) check(task Fit) error {
	same := func(a, b gym.Space) bool { return a.Kind == b.Kind && slices.Equal(a.Fields, b.Fields) }
	switch {
	case f.Sensing != task.Sensing:
		return fmt.Errorf("its sensing is %s, not %s", f.Sensing, task.Sensing)
	case !same(f.Observation, task.Observation):
		return fmt.Errorf("it observes %s, not %s", f.Observation, task.Observation)
	case !same(f.Action, task.Action):
		return fmt.Errorf("it acts in %s, not %s", f.Action, task.Action)
	case f.Names != task.Names:
		return errors.New("its model has other states or actions, or other readings, or has them in another order")
	}
	return nil
}

// jsonFields are the metadata that hold JSON.
func (t *Trained) jsonFields() map[string]any {
	return map[string]any{
		"settings": (*wire.Options)(&t.Settings), "options": (*wire.Options)(&t.Options), "fit": &t.Fit, "seed": &t.Seed, "steps": &t.Steps,
	}
}

// Checksum is the CRC-32 of the tensors, in order of name.
func (t Tensors) Checksum() string {
	sum := uint32(0)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		sum = crc32.Update(sum, crc32.IEEETable, vec.Bytes(t[name].Values))
	}
	return strconv.FormatUint(uint64(sum), 10)
}

// HeaderChecksum is the CRC-32 of a file's other metadata, which include the tensors' checksum, and of the tensors' names
// and shapes. It is taken of what the header says and not of its bytes, which another safetensors writer may lay out anew.
func (t Tensors) HeaderChecksum(metadata map[string]string) string {
	sum := crc32.NewIEEE()
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if key != headerChecksumKey {
			fmt.Fprintf(sum, "%s\x00%s\x00", key, metadata[key])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(sum, "%s\x00%d\x00", name, t[name].Shape)
	}
	return strconv.FormatUint(uint64(sum.Sum32()), 10)
}

// Encode returns the content of the policy's file, which is in the safetensors format.
func (t *Trained) Encode() ([]byte, error) {
	metadata := map[string]string{"format": fileFormat, "version": fileVersion, "agent": t.Agent, "task": t.Task, "crc32": t.Tensors.Checksum()}
	for name, value := range t.jsonFields() {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		metadata[name] = string(text)
	}
	metadata[headerChecksumKey] = t.Tensors.HeaderChecksum(metadata)
	return safetensors.Encode(t.Tensors, metadata), nil
}

// Decode reads the content of a policy file.
func Decode(content []byte) (*Trained, error) {
	tensors, metadata, err := safetensors.Decode(content)
	t := &Trained{Agent: metadata["agent"], Task: metadata["task"], Tensors: tensors}
	version := metadata["version"]
	headerChecksum, hasHeaderChecksum := metadata[headerChecksumKey]
	// A later file whose version was damaged must not pass for one that has no such checksum.
	isVersion1 := version == "1" && !hasHeaderChecksum
	switch {
	case err != nil:
		return nil, err
	case metadata["format"] != fileFormat:
		return nil, errors.New("it was not written by peekgym")
	case version != "1" && version != fileVersion:
		return nil, fmt.Errorf("it has format version %.20q, and this peekgym reads versions 1 and %s", version, fileVersion)
	case !isVersion1 && headerChecksum != t.Tensors.HeaderChecksum(metadata):
		return nil, errors.New("its header is damaged: it does not match its checksum")
	case metadata["crc32"] != t.Tensors.Checksum():
		return nil, errors.New("its tensors are damaged: they do not match its checksum")
	}
	for name, value := range t.jsonFields() {
		if json.Unmarshal([]byte(metadata[name]), value) != nil {
			return nil, fmt.Errorf("its record of %s is damaged", name)
		}
	}
	if isVersion1 {
		t.keepFirstReading()
	}
	return t, nil
}

// Save writes the policy's file, whole or not at all.
func (t *Trained) Save(path string) error {
	content, err := t.Encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content)
}

// Load reads a policy file.
func Load(path string) (*Trained, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	trained, err := Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable policy file: %w", path, err)
	}
	return trained, nil
}
