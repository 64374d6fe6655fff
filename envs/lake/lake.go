// Package lake is Gymnasium's FrozenLake, with the variants that papers on costly looks use.
package lake

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

const maxCells = 1 << 18

var named = map[string]Map{
	"4x4":  {"SFFF", "FHFH", "FFFH", "HFFG"},
	"8x8":  {"SFFFFFFF", "FFFFFFFF", "FFFHFFFF", "FFFFFHFF", "FFFHFFFF", "FHHFFFHF", "FHFFHFHF", "FFFHFFFG"},
	"hard": {"FHSF", "FGHF", "FHHF", "FFFF"}, // Kapoor and Nair (2025)
}

// Map has a row of letters for each row of cells: Start, Frozen, Hole or Goal.
type Map []string

// UnmarshalJSON takes a list of rows, lists of letters, or rows joined by slashes or commas.
func (m *Map) UnmarshalJSON(text []byte) error {
	var joined string
	var letters [][]string
	switch {
	case json.Unmarshal(text, &joined) == nil:
		*m = strings.FieldsFunc(joined, func(r rune) bool { return strings.ContainsRune("/,[] \r\n", r) })
	case json.Unmarshal(text, &letters) == nil:
		*m = make(Map, len(letters))
		for i, row := range letters {
			(*m)[i] = strings.Join(row, "")
		}
	default:
		return json.Unmarshal(text, (*[]string)(m))
	}
	return nil
}

// Config holds the lake's options, under Gymnasium's names.
type Config struct {
	MapName      string    `json:"map_name" doc:"a built-in map" oneof:"4x4 8x8 hard"`
	Desc         Map       `json:"desc" doc:"your own map, in place of map_name: rows of S, F, H and G"`
	Slippery     bool      `json:"is_slippery" doc:"a move may go to either side of the one intended"`
	SuccessRate  float64   `json:"success_rate" doc:"the chance that a slippery move goes as intended" min:"0" max:"1"`
	SemiSlippery bool      `json:"semi_slippery" doc:"in place of is_slippery: a move goes one cell or two, with equal chance"`
	Rewards      []float64 `json:"reward_schedule" doc:"the rewards for reaching the goal, a hole and ice" min:"-1e12" max:"1e12"`
}

// New returns Gymnasium's default lake.
func New() gym.Config {
	return &Config{MapName: "4x4", Slippery: true, SuccessRate: 1.0 / 3, Rewards: []float64{1, 0, 0}}
}

// CheckNull refuses what asks Gymnasium for a random map, which would differ each time that the task is built.
func (c *Config) CheckNull(name string) error {
	if name == "map_name" && c.Desc == nil {
		return errors.New("with no map_name and no desc, Gymnasium draws a random map, and peekgym does not: " +
			"pass desc, such as desc=generate_random_map(size=8, seed=0) from gymnasium.envs.toy_text.frozen_lake")
	}
	return nil
}

// Lake is the dynamics. State row*width + column is a cell.
type Lake struct {
	*tabular.Model
	config *Config
	cells  string
	width  int
}

// Build implements gym.Config.
func (c *Config) Build() (gym.Dynamics, error) {
	rows := c.Desc
	if rows == nil {
		rows = named[c.MapName]
	}
	l := &Lake{config: c, cells: strings.Join(rows, "")}
	if err := l.check(rows); err != nil {
		return nil, err
	}
	l.width = len(rows[0])
	starts, each := make([]float64, len(l.cells)), 1/float64(strings.Count(l.cells, "S"))
	for cell := range starts {
		if l.cells[cell] == 'S' {
			starts[cell] = each
		}
	}
	l.Model = tabular.New(tabular.Header{
		States: tabular.Numbered(len(l.cells)), Actions: []string{"left", "down", "right", "up"},
		Starts: starts, Idle: tabular.NoIdle, Discount: 0.99, MaxTicks: 100,
	}, l.outcomes)
	return l, nil
}

// BuildWithin implements gym.Bulky.
func (c *Config) BuildWithin(reserve gym.Reserve) (gym.Dynamics, error) {
	cells := min(len(strings.Join(c.Desc, "")), maxCells)
	if err := tabular.Reserve(reserve, cells, 4, 12*cells); err != nil {
		return nil, err
	}
	return c.Build()
}

func (l *Lake) check(rows Map) error {
	switch {
	case len(l.config.Rewards) != 3:
		return gym.Errorf(gym.BadOption, "reward_schedule must have three rewards: goal, hole and ice").In("reward_schedule")
	case len(l.cells) > maxCells:
		return gym.Errorf(tabular.ModelTooLarge, "a map may have %d cells, not %d", maxCells, len(l.cells)).In("desc")
	}
	for i, row := range rows {
		if rest := strings.Trim(row, "SFHG"); rest != "" {
			return gym.Errorf(gym.BadOption, "row %d of desc has %.1q; a cell is S, F, H or G", i+1, rest).In("desc")
		}
		if len(row) != len(rows[0]) {
			return gym.Errorf(gym.BadOption, "row %d of desc has %d cells, and row 1 has %d", i+1, len(row), len(rows[0])).In("desc")
		}
	}
	if !strings.Contains(l.cells, "S") {
		return gym.Errorf(gym.BadOption, "desc has no start, S").In("desc")
	}
	return nil
}

func (l *Lake) ends(cell int) bool { return l.cells[cell] == 'G' || l.cells[cell] == 'H' }

// move goes one cell left, down, right or up. Walls, holes and the goal stop it.
func (l *Lake) move(cell, direction int) int {
	if l.ends(cell) {
		return cell
	}
	row := min(max(cell/l.width+[]int{0, 1, 0, -1}[direction], 0), len(l.cells)/l.width-1)
	column := min(max(cell%l.width+[]int{-1, 0, 1, 0}[direction], 0), l.width-1)
	return row*l.width + column
}

func (l *Lake) outcomes(cell, direction int) []tabular.Outcome {
	arrive := func(chance float64, next int) tabular.Outcome {
		reward := l.config.Rewards[min(strings.IndexByte("GHFS", l.cells[next]), 2)]
		return tabular.Outcome{Probability: chance, Next: int32(next), Reward: reward, Ends: l.ends(next)}
	}
	ahead := l.move(cell, direction)
	switch {
	case l.ends(cell):
		return tabular.Absorb(cell)
	case l.config.SemiSlippery:
		return []tabular.Outcome{arrive(0.5, ahead), arrive(0.5, l.move(ahead, direction))}
	case l.config.Slippery:
		slip := (1 - l.config.SuccessRate) / 2
		return []tabular.Outcome{
			arrive(slip, l.move(cell, (direction+3)%4)), arrive(l.config.SuccessRate, ahead), arrive(slip, l.move(cell, (direction+1)%4)),
		}
	default:
		return []tabular.Outcome{arrive(1, ahead)}
	}
}
