"""What the tests of time limits share, whichever library makes the environment."""

import itertools

import numpy as np

DEFAULT = 200
LONGEST = 260  # An episode that gets this far counts as endless.

# A sensing, an action, and the ticks that it takes.
PLAYS = [("skip", [0, 1], 1), ("interval", [0, 0], 1), ("interval", [0, 2], 3), ("plan", [2, 0, 0, 0], 3)]
LIMITS = [
    {
        name: value
        for name, value in zip(("max_ticks", "max_decisions", "max_episode_steps"), values, strict=True)
        if value is not None
    }
    for values in itertools.product([None, 0, 90, 200, 250], [None, 80, 240], [None, -1, 70, 200, 230])
]


def expected_steps(limits, sensing, ticks_a_step):
    steps_replace_ticks = "max_episode_steps" in limits and sensing not in ("interval", "plan")
    ticks = limits.get("max_ticks", 0 if steps_replace_ticks else DEFAULT)
    in_steps = [-(-ticks // ticks_a_step), limits.get("max_decisions", 0)]
    in_steps.append(limits.get("max_episode_steps", 0))
    return min((steps for steps in in_steps if steps > 0), default=LONGEST)


def steps_of(env, action):
    """Plays an episode to its time limit, and closes the environment."""
    env.reset(seed=0)
    actions = np.broadcast_to(action, env.action_space.shape)
    steps = 1
    while steps < LONGEST and not np.all(env.step(actions)[3]):
        steps += 1
    env.close()
    return steps


def assert_obeys_limits(make, sensing, action, ticks, grid=LIMITS):
    """``make`` takes the keywords for peekgym/Chain-v0."""
    for limits in grid:
        env = make(sensing=sensing, max_interval=3, **limits)
        assert steps_of(env, action) == expected_steps(limits, sensing, ticks), limits
