# The first release numbered these actions grind, cut, oil.
states: [sharp, blunt, broken]
terminal: [broken]
discount: 0.95
idle: cut
actions:
  <<:
    cut:
      transitions:
        sharp: {sharp: 0.8, blunt: 0.2}
        blunt: {blunt: 0.7, broken: 0.3}
      rewards: {sharp: 3, blunt: 2}
    oil:
      rewards: 0.1
  grind:
    transitions: {blunt: sharp}
    rewards: -1
