# A conveyor belt slackens, and faster while its load is wet. A look shows the belt, and never the load.
states: [taut, slack, slipping]
discount: 0.98
idle: carry
actions:
  carry:
    transitions:
      taut: {taut: 0.97, slack: 0.03}
      slack: {slack: 0.95, slipping: 0.05}
    costs: {slipping: 4}
  tighten:
    transitions: {slack: taut, slipping: taut}
    costs: 6
regimes:
  dry:
    start: 0.75
    next: {dry: 0.99, wet: 0.01}
  wet:
    start: 0.25
    next: {dry: 0.03, wet: 0.97}
    actions:                  # replaces only the rows and the rewards that it names
      carry:
        transitions:
          taut: {taut: 0.8, slack: 0.2}
          slack: {slack: 0.7, slipping: 0.3}
        costs: {slipping: 7}
