package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/clients/go/servertest"
	"github.com/peekgym/peekgym/envs"
	"github.com/peekgym/peekgym/gym/server"
)

func TestPolicyFilesAreChecked(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy")
	run(t, "train ChainInterval-v0 --agent optimal --out", file)
	require.Contains(t, run(t, "eval ChainInterval-v0 -o cost=2 --policy", file), "note: this policy was made for cost=1\n")
	for task, cause := range map[string]string{
		"Chain-v0": "its sensing is interval, not full", "ChainInterval-v0 -o length=6": "it observes Discrete(state in 0..4)",
		"ChainInterval-v0 -o max_interval=8": "it acts in",
	} {
		_, err := try(t, "eval "+task, "--policy", file)
		require.ErrorContains(t, err, cause)
	}

	content := read(t, file)
	for cause, damaged := range map[string][]byte{
		"no safetensors header": content[:40], "cut short": content[:len(content)-4],
		"checksum":           append(bytes.Clone(content[:len(content)-1]), 1),
		`format version "3"`: bytes.Replace(content, []byte(`"version":"2"`), []byte(`"version":"3"`), 1),
		"header is damaged":  bytes.Replace(content, []byte(`\"cost\":1`), []byte(`\"cost\":9`), 1),
		"its header is":      bytes.Replace(content, []byte(`"version":"2"`), []byte(`"version":"1"`), 1),
	} {
		_, err := agents.Decode(damaged)
		require.ErrorContains(t, err, cause)
	}
}

func TestNoFlippedBitChangesAPolicyUnnoticed(t *testing.T) {
	content := read(t, "testdata/version2-chain.safetensors")
	want, err := agents.Decode(content)
	require.NoError(t, err)
	for bit := range 8 * len(content) {
		damaged := bytes.Clone(content)
		damaged[bit/8] ^= 1 << (bit % 8)
		// A few flips are harmless, such as from "dtype" to "Dtype".
		if got, err := agents.Decode(damaged); err == nil {
			require.Equal(t, want, got, "bit %d", bit)
		}
	}
}

func discountedReturn(t *testing.T, line string, more ...string) float64 {
	out := run(t, "eval --json --episodes 200 "+line, more...)
	var report struct {
		DiscountedReturn struct{ Mean float64 } `json:"discounted_return"`
	}
	// A note may come before the report.
	start := strings.Index(out, "{")
	require.NoError(t, json.Unmarshal([]byte(out[start:]), &report))
	return report.DiscountedReturn.Mean
}

// The first release wrote these files, and printed these figures for them.
func TestVersion1PoliciesPlayTheirModelsAsTheyDid(t *testing.T) {
	url := servertest.Serve(t, server.Config{Catalog: envs.Catalog()})
	const merged = "testdata/merged.yaml -o max_interval=4 -o cost=0.5 "
	for _, c := range []struct {
		name, task string
		want       float64
	}{
		{"pump", pump, 82.31654680656919},
		{"refused", "", 47.473810687939164},
		{"merged-interval", merged + "-o sensing=interval", 38.75171486244989},
		{"merged-plan", merged + "-o sensing=plan", 38.75171486244989},
		{"merged-skip", "testdata/merged.yaml -o sensing=skip -o cost=0.1 -o flat_actions=true", 16.5230158883486},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := "testdata/version1-" + c.name + ".safetensors"
			trained, err := agents.Load(file)
			require.NoError(t, err)
			savedAgain := filepath.Join(t.TempDir(), "policy")
			require.NoError(t, trained.Save(savedAgain))
			for _, line := range []string{"", "--url " + url, c.task, c.task + " --url " + url} {
				require.InDelta(t, c.want, discountedReturn(t, line, "--policy", file), 1e-9, line)
				require.InDelta(t, c.want, discountedReturn(t, line, "--policy", savedAgain), 1e-9, line)
			}

			picture := filepath.Join(t.TempDir(), "last.png")
			run(t, "watch --ticks 5 --policy", file, "--png", picture)
			require.FileExists(t, picture)
		})
	}
}

func TestAVersion1PolicyExcusesOnlyItsOwnModel(t *testing.T) {
	_, err := try(t, "eval testdata/refused.yaml --policy testdata/version1-refused.safetensors")
	require.ErrorContains(t, err, `refused.yaml: line 8: action "cut": state "sharp": the probabilities sum to 0.993, not 1: 0.007 is missing`)

	for _, rename := range [][2]string{{"oil", "rest"}, {"blunt", "dull"}} {
		other := filepath.Join(t.TempDir(), "other.yaml")
		content := bytes.ReplaceAll(read(t, "testdata/merged.yaml"), []byte(rename[0]), []byte(rename[1]))
		require.NoError(t, os.WriteFile(other, content, 0o600))
		_, err = try(t, "eval -o sensing=plan -o max_interval=4 --policy testdata/version1-merged-plan.safetensors", other)
		require.ErrorContains(t, err, "other states or actions")
	}
}

func TestAModelIsGivenOnce(t *testing.T) {
	_, err := try(t, "solve testdata/merged.yaml -o model="+pump)
	require.ErrorContains(t, err, "choose one")
}
