package gym_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/peekgym/peekgym/gym"
)

// resealed gives changed content a checksum that fits.
func resealed(snapshot []byte) []byte {
	content := bytes.Clone(snapshot[:max(0, len(snapshot)-4)])
	return binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content))
}

func TestBadSnapshotsAreRefusedAndChangeNothing(t *testing.T) {
	snapshotOf := func(id string, options gym.Options, batch gym.Batch) []byte {
		snapshot, err := play(t, id, options, batch).Snapshot()
		require.NoError(t, err)
		return snapshot
	}
	p, good := play(t, "Chain-v0", nil, gym.Batch{}), snapshotOf("Chain-v0", nil, gym.Batch{})
	flipped, outside := bytes.Clone(good), bytes.Clone(good)
	flipped[len(good)-9] ^= 1
	binary.LittleEndian.PutUint64(outside[len(good)-12:], math.Float64bits(5))
	for cause, snapshot := range map[string][]byte{
		"not a peekgym snapshot": good[1:], "is damaged": good[:30], "checksum": flipped,
		"cut short": resealed(good[:len(good)-1]), "cannot be in": resealed(outside),
		"format version 3":   bytes.Replace(good, []byte(`"version":2`), []byte(`"version":3`), 1),
		"no column ticks":    resealed(bytes.Replace(good, []byte(`"ticks"`), []byte(`"tocks"`), 1)),
		"2 lanes of Chain":   snapshotOf("Chain-v0", nil, gym.Batch{Lanes: 2}),
		"of Pendulum-v1":     snapshotOf("Pendulum-v1", nil, gym.Batch{}),
		"another cost and p": snapshotOf("Chain-v0", gym.Options{"cost": 1, "p_up": 0.5}, gym.Batch{}),
	} {
		require.ErrorContains(t, p.Restore(snapshot, p.out), cause)
		now, _ := p.Snapshot()
		require.Equal(t, good, now)
	}
}

func TestASnapshotTakesTheTimeLimitsOfItsNewBatch(t *testing.T) {
	// Each action takes the ticks given, and the snapshot is taken after five of them.
	for sensing, c := range map[string]struct {
		action []float32
		ticks  int
	}{"skip": {[]float32{0, 1}, 1}, "interval": {[]float32{0, 2}, 3}} {
		limited := func(name string, limit int) player {
			return play(t, "Chain-v0", gym.Options{"sensing": sensing, name: limit}, gym.Batch{})
		}
		saved := limited("max_decisions", 50)
		for range 5 {
			saved.step(c.action...)
		}
		snapshot, err := saved.Snapshot()
		require.NoError(t, err)

		for name, each := range map[string]int{"max_ticks": c.ticks, "max_decisions": 1} {
			short := limited(name, 5*each)
			require.ErrorContains(t, short.Restore(snapshot, short.out), "reached this environment's "+name)
			long := limited(name, 7*each)
			require.NoError(t, long.Restore(snapshot, long.out))
			for _, last := range []bool{false, true} {
				long.step(c.action...)
				require.Equal(t, last, long.out.Truncated[0], "%s under %s", name, sensing)
			}
		}
	}
}

// The file was saved after these same steps. Every later release must open it.
func TestAVersion1SnapshotStillOpens(t *testing.T) {
	played, restored := play(t, "PendulumGust-v0", nil, gym.Batch{}), play(t, "PendulumGust-v0", nil, gym.Batch{})
	played.step(1, 1)
	played.step(1, -1)
	snapshot, err := os.ReadFile("testdata/version1.snapshot")
	require.NoError(t, err)
	require.NoError(t, restored.Restore(snapshot, restored.out))
	for range 250 {
		require.Equal(t, played.step(0.5, -1), restored.step(0.5, -1))
	}
}
