package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/peekgym/peekgym/gym/tabular"
)

// arrayModel checks a model of arrays. It changes none of them, since they are the task's option.
type arrayModel struct {
	tabular.Header
	terminal map[int]float64
}

func newArrayModel(h *arraysHeader) *arrayModel {
	m := &arrayModel{tabular.Header{States: h.Names, Idle: tabular.NoIdle, Discount: h.Discount, MaxTicks: h.MaxTicks}, h.Terminal}
	if m.States == nil {
		m.States = tabular.Numbered(h.States)
	}
	for _, action := range h.Actions {
		m.Actions = append(m.Actions, action.Name)
	}
	if h.Idle != nil {
		m.Idle = *h.Idle
	}
	return m
}

func (m *arrayModel) build(starts []float64, tables []tabular.Table) (*tabular.Model, error) {
	if err := m.readStarts(starts); err != nil {
		return nil, fmt.Errorf("start: %w", err)
	}
	unavailable := make([]bool, len(m.States)*len(m.Actions))
	failures := make([]error, len(tables))
	var group errgroup.Group
	for action := range tables {
		group.Go(func() error {
			if !m.isSound(&tables[action]) {
				tables[action], failures[action] = m.mend(&tables[action], action, unavailable)
			}
			return nil
		})
	}
	// The first action's failure is reported, whichever was found first.
	if err := cmp.Or(group.Wait(), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	if slices.Contains(unavailable, true) {
		m.Unavailable = unavailable
		for state, name := range m.States {
			if !m.Available(state, m.StandIn(state, 0)) {
				return nil, fmt.Errorf("state %.60q has no available action: every reward there is -inf", name)
			}
		}
	}
	return tabular.FromTables(m.Header, tables), nil
}

func (m *arrayModel) readStarts(starts []float64) error {
	var given []tabular.Outcome
	for state, chance := range starts {
		if chance != 0 {
			given = append(given, tabular.Outcome{Probability: chance, Next: int32(state)})
		}
	}
	given, err := rescaled(given)
	if err != nil {
		return err
	}
	m.Starts = make([]float64, len(starts))
	for _, o := range given {
		if _, ends := m.terminal[int(o.Next)]; ends {
			return fmt.Errorf("state %.60q is terminal", m.States[o.Next])
		}
		m.Starts[o.Next] = o.Probability
	}
	return nil
}

// isSound reports whether a table can be used as it is, as nearly all large ones can.
func (m *arrayModel) isSound(t *tabular.Table) bool {
	if len(m.terminal) > 0 || t.Paid != nil || t.First[0] != 0 {
		return false
	}
	states := uint32(len(m.States))
	chances, next, k := t.Chance, t.Next[:len(t.Chance)], 0
	for state, end := range t.First[1:] {
		if int(end) > len(next) || !(math.Abs(t.Reward[state]) <= largestNumber) {
			return false
		}
		sum := 0.0
		for ; k < int(end); k++ {
			if !(chances[k] > 0) || uint32(next[k]) >= states {
				return false
			}
			sum += chances[k]
		}
		if !sumsToOne(sum) {
			return false
		}
	}
	return true
}

// sumsToOne allows for what dividing some chances by their sum would leave.
func sumsToOne(sum float64) bool { return math.Abs(sum-1) <= 8*0x1p-52 }

// mend returns a table with no zeros, whose rows are rescaled, and in which terminal states and rewards of -inf have their meaning.
func (m *arrayModel) mend(t *tabular.Table, action int, unavailable []bool) (tabular.Table, error) {
	count := len(t.Next)
	if t.First[0] != 0 || !slices.IsSorted(t.First) || int(t.First[len(m.States)]) > count {
		return tabular.Table{}, errDamagedArrays
	}
	mended := tabular.Table{
		First: make([]int32, 1, len(t.First)), Next: make([]int32, 0, count), Chance: make([]float64, 0, count),
		Reward: make([]float64, len(m.States)), Paid: make([]float64, 0, count), Ends: make([]bool, 0, count),
	}
	isConstant := slices.Min(t.Reward) == slices.Max(t.Reward) && t.Paid == nil
	var row []tabular.Outcome
	for state := range m.States {
		var err error
		row, err = m.readRow(row[:0], t, state, isConstant)
		if errors.Is(err, errUnavailable) {
			unavailable[state*len(m.Actions)+action] = true
		} else if err != nil {
			return mended, fmt.Errorf("action %.60q: state %.60q: %w", m.Actions[action], m.States[state], err)
		}
		for _, o := range row {
			mended.Next = append(mended.Next, o.Next)
			mended.Chance = append(mended.Chance, o.Probability)
			mended.Paid = append(mended.Paid, o.Reward)
			mended.Ends = append(mended.Ends, o.Ends)
			mended.Reward[state] += o.Probability * o.Reward
		}
		mended.First = append(mended.First, int32(len(mended.Next)))
	}
	if !slices.Contains(mended.Ends, true) {
		mended.Ends = nil
	}
	return mended, nil
}

var errUnavailable = errors.New("the action is not available")

// readRow appends a state's outcomes to an empty row. A reward that isConstant is the same in every state.
func (m *arrayModel) readRow(row []tabular.Outcome, t *tabular.Table, state int, isConstant bool) ([]tabular.Outcome, error) {
	isUnavailable := math.IsInf(t.Reward[state], -1)
	for k := t.First[state]; k < t.First[state+1]; k++ {
		o := tabular.Outcome{Probability: t.Chance[k], Reward: t.Reward[state], Next: t.Next[k], Ends: t.Ends != nil && t.Ends[k]}
		if t.Paid != nil {
			o.Reward += t.Paid[k]
		}
		if o.Next < 0 || int(o.Next) >= len(m.States) {
			return nil, fmt.Errorf("it moves to state %d, which there is not", o.Next)
		}
		if o.Probability != 0 {
			isUnavailable = isUnavailable || math.IsInf(o.Reward, -1)
			row = append(row, o)
		}
	}
	if _, isTerminal := m.terminal[state]; isTerminal {
		paysNothing := isConstant || isUnavailable
		return append(row[len(row):], tabular.Absorb(state)...), m.checkTerminal(row, t.Reward[state], state, paysNothing)
	}
	if isUnavailable {
		return row[:0], errUnavailable
	}
	for i := range row {
		o := &row[i]
		if !(math.Abs(o.Reward) <= largestNumber) {
			return nil, fmt.Errorf("a reward must be -inf or within ±%g, not %v", largestNumber, o.Reward)
		}
		if entering, ends := m.terminal[int(o.Next)]; ends {
			o.Reward += entering
			o.Ends = true
		}
	}
	return rescaled(row)
}

func (m *arrayModel) checkTerminal(row []tabular.Outcome, reward float64, state int, paysNothing bool) error {
	for _, o := range row {
		entering, ends := m.terminal[int(o.Next)]
		if int(o.Next) != state && (!ends || entering != 0) {
			return fmt.Errorf("it is terminal, so it can never move to %.60q: let it stay where it is, or take it out of terminal", m.States[o.Next])
		}
	}
	for _, o := range row {
		reward = o.Reward
		if reward != 0 {
			break
		}
	}
	if reward != 0 && !paysNothing {
		return fmt.Errorf("it is terminal, so its reward of %v would never be paid; to pay one on entering, give terminal as {state: reward}", reward)
	}
	return nil
}

// rescaled holds a row to the rule for one that was typed.
func rescaled(outcomes []tabular.Outcome) ([]tabular.Outcome, error) {
	sum := 0.0
	for _, o := range outcomes {
		noise := noise64
		if float64(float32(o.Probability)) == o.Probability {
			noise = noise32
		}
		if !(o.Probability >= -noise) || math.IsInf(o.Probability, 0) {
			return nil, fmt.Errorf("the probability %v is negative or not finite", o.Probability)
		}
		sum += max(o.Probability, 0)
	}
	outcomes = slices.DeleteFunc(outcomes, func(o tabular.Outcome) bool { return o.Probability < 0 })
	if math.Abs(sum-1) > leastRounding {
		var typed row
		for _, o := range outcomes {
			typed.add(o, strconv.FormatFloat(o.Probability, 'g', -1, 64))
		}
		if err := checkSum(sum, typed.rounding()); err != nil {
			return nil, err
		}
	}
	for i := range outcomes {
		outcomes[i].Probability /= sum
	}
	return outcomes, nil
}

func checkSum(sum, allowed float64) error {
	gap := math.Abs(sum - 1)
	if gap <= allowed+slack {
		return nil
	}
	fault := "missing"
	if sum > 1 {
		fault = "too much"
	}
	return fmt.Errorf("the probabilities sum to %.7g, not 1: %.4g is %s, and rounding explains at most %.4g", sum, gap, fault, allowed)
}
