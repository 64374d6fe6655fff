package gym

import "github.com/peekgym/peekgym/internal/vec"

// Fees are what a task charges. The engine, the solvers and the pictures all take their prices from here.
type Fees struct {
	// BySensor is the fee of an exact look from each sensor, and Look that of one from all.
	BySensor []float64
	Look     float64
	// Bonus is added to the reward on every tick.
	Bonus float64
	// AtStart means that a look is paid for when its decision begins, and not with its last tick.
	AtStart bool
}

func newFees(rules Rules, sensors []Sensor) Fees {
	fees := Fees{AtStart: rules.FeeTiming == "start"}
	for _, sensor := range sensors {
		fee := float64(rules.Cost * sensor.Price)
		fees.BySensor = append(fees.BySensor, fee)
		fees.Look += fee
	}
	if rules.Pricing == "bonus" {
		fees.Bonus = fees.Look
	}
	return fees
}

// charge turns the block's looks into fees, and the fees into costs and rewards. w.fees is left undiscounted.
func (w *worker) charge() {
	d, fees := &w.decision, &w.task.Fees
	reward := w.out.Reward[w.from:w.to]
	earned := w.out.TaskReward[w.from:w.to]
	cost := w.out.Cost[w.from:w.to]
	if len(d.Paid) == 1 {
		d.Paid[0] = w.out.Looked[w.from:w.to]
	}
	if !w.spec.MultiTick {
		w.fees = cost
	} else if !fees.AtStart {
		w.dropUnfinishedLooks()
	}

	vec.Charge(w.fees, d.Paid[0], d.Accuracy[0], fees.BySensor[0])
	for s := 1; s < len(d.Accuracy); s++ {
		vec.Charge(d.Scratch, d.Paid[s], d.Accuracy[s], fees.BySensor[s])
		vec.Advance(w.fees, d.Scratch, 1)
	}
	if !w.spec.MultiTick {
		vec.Net(reward, earned, cost, fees.Bonus)
		return
	}
	for i, took := range w.stretch.took[:len(cost)] {
		cost[i] = w.fees[i]
		if !fees.AtStart {
			cost[i] = float64(w.fees[i] * took.weight)
		}
		reward[i] = earned[i] + (float64(fees.Bonus*took.total) - cost[i])
	}
}

// dropUnfinishedLooks is for the decisions that an ending cut short.
func (w *worker) dropUnfinishedLooks() {
	d := &w.decision
	for _, accuracy := range d.Accuracy {
		for i, asked := range d.Ticks {
			if w.stretch.took[i].ticks < asked {
				accuracy[i] = 0
			}
		}
	}
}
