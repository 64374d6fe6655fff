# A filter clogs. The pressure drop is a cheap hint, and taking it out to look is sure.
states: [fresh, loaded, blocked]
discount: 0.95
actions:
  run:
    transitions:
      fresh: {fresh: 0.9, loaded: 0.1}
      loaded: {loaded: 0.75, blocked: 0.25}
    rewards: {fresh: 5, loaded: 4, blocked: -10}
  replace:
    transitions: {loaded: fresh, blocked: fresh}
    costs: 12
sensors:
  pressure:
    cost: 0.2
    readings:                 # {state: {reading: probability}}
      fresh: {low: 0.9, high: 0.1}
      loaded: {low: 0.4, high: 0.6}
      blocked: high
  inspect:
    cost: 1.5                 # with no readings, it shows the state
