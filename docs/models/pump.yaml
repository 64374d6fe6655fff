# A pump's filter clogs unseen. When is it worth opening the housing to look?
states: [clean, dusty, clogged, burnt]  # names, or a count
start: clean                            # a state, or {state: probability}
terminal: [burnt]                       # entering one of these ends the episode
discount: 0.98
idle: pump                              # the action between looks under interval
actions:
  pump:
    transitions:                        # {from: {to: probability}}
      clean: {clean: 0.95, dusty: 0.05}
      dusty: {dusty: 0.9, clogged: 0.1}
      clogged: {clogged: 0.8, burnt: 0.2}
    rewards: {clean: 2, dusty: 1.5, clogged: 0.5}
  flush:
    transitions:                        # or a matrix, with a row for each state
      - [1, 0, 0, 0]
      - [1, 0, 0, 0]
      - [0.5, 0.5, 0, 0]
      - [0, 0, 0, 1]
    rewards: -5                         # one number, a list, or {state: reward}
