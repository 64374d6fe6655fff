// Package gym is the engine of peekgym: batched environments in which looking costs something.
//
// A [Task] is a world and the sensing of it, under [Rules]; a [Catalog] builds one from an id and options.
// A tick is one step of the world. A decision is one call of [Env.Step]: it applies a control, runs one or
// more ticks, then senses the result. A lane is one environment of a batch. The [Engine] drives a [World] and
// the task's [SensingRule]s, and owns what all tasks share: validation, the clock, [Fees], autoreset and seeding.
package gym
