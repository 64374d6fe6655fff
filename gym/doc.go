// Package gym is the engine of peekgym: batched environments in which looking costs something.
//
// A [Task] is [Dynamics] and a [Sensor] under [Rules]; a [Catalog] builds one from
// an id and options. A tick is one step of the dynamics. A decision is one call of
// [Env.Step]: it applies a control, runs one or more ticks, then senses the result.
// A lane is one environment of a batch. The [Engine] owns all that tasks share:
// validation, the clock, prices, autoreset and seeding.
package gym
