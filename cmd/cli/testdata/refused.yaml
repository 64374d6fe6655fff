# The first release opened this: it rescaled the short row, and ignored what is said of the terminal state.
states: [sharp, blunt, broken]
terminal: [broken]
discount: 0.95
actions:
  cut:
    transitions:
      sharp: {sharp: 0.8, blunt: 0.193}
      blunt: {blunt: 0.7, broken: 0.3}
    rewards: {sharp: 3, blunt: 2, broken: -50}
  grind:
    transitions: {blunt: sharp, broken: sharp}
    rewards: -1
