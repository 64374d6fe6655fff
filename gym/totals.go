package gym

// Totals has a column for each measure of an episode. All but DiscountedReturn are plain
// sums over ticks, so one behaviour has the same totals under every sensing.
type Totals struct {
	// Return is TaskReturn less Cost, plus any bonus.
	Return           []float64 `json:"return"`
	TaskReturn       []float64 `json:"task_return"`
	DiscountedReturn []float64 `json:"discounted_return"`
	Cost             []float64 `json:"cost"`
	Looks            []float64 `json:"looks"`
}

// Measures names the columns of Totals.
var Measures = [...]string{"return", "task_return", "discounted_return", "cost", "looks"}

// Objective is the measure by which policies are compared.
const Objective = "discounted_return"

// Columns lists the columns in the order of Measures.
func (t *Totals) Columns() [len(Measures)]*[]float64 {
	return [...]*[]float64{&t.Return, &t.TaskReturn, &t.DiscountedReturn, &t.Cost, &t.Looks}
}

// NewTotals makes columns of zeros.
func NewTotals(episodes int) (t Totals) {
	for _, column := range t.Columns() {
		*column = make([]float64, episodes)
	}
	return t
}

// ledger adds up each lane's episode.
type ledger struct {
	Totals
	// weights has the discount of each lane's next tick.
	weights []float64
}

func (l *ledger) restart(lane int) {
	for _, column := range l.Columns() {
		(*column)[lane] = 0
	}
	l.weights[lane] = 1
}

// addTick is for a decision of several ticks, whose result has only their discounted sum.
func (w *worker) addTick() {
	for k, reward := range w.stretch.Reward {
		w.ledger.TaskReturn[w.stretch.lane[k]] += reward
	}
}

// addDecision adds the block's decisions, and reports the totals.
func (w *worker) addDecision() {
	l := w.ledger
	for lane := w.from; lane < w.to; lane++ {
		outcome := w.spec.Outcome(w.out, lane)
		if !w.spec.MultiTick {
			l.TaskReturn[lane] += outcome.TaskReward
		}
		fee, looks := w.bought(lane - w.from)
		l.Cost[lane] += fee
		l.Looks[lane] += float64(looks)
		bonus := float64(w.task.Fees.Bonus * float64(w.ticks[lane]))
		l.Return[lane] = l.TaskReturn[lane] + (bonus - l.Cost[lane])
		l.DiscountedReturn[lane] += float64(l.weights[lane] * outcome.Reward)
		l.weights[lane] *= outcome.Discount
	}
	for i, column := range w.out.Totals.Columns() {
		copy((*column)[w.from:w.to], (*l.Columns()[i])[w.from:w.to])
	}
}

// bought returns the undiscounted fee of a lane of the block, and the number of sensors that it paid for.
func (w *worker) bought(i int) (fee float64, looks int) {
	if !w.spec.Priced {
		return 0, 1
	}
	for _, paid := range w.decision.Paid {
		if paid[i] {
			looks++
		}
	}
	return w.fees[i], looks
}
