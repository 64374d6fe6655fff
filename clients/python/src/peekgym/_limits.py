"""Time limits. Of several, the soonest ends an episode.

The default ``max_ticks`` holds unless another is given or, where a step is one tick, ``max_episode_steps``.

Gymnasium hides two things that these rules need. ``make_vec`` passes an id's default ``max_episode_steps`` just as it
passes the user's, so the default is registered as a ``Default``. And ``make`` passes neither: it puts a ``TimeLimit``
around the finished environment, so that wrapper is made to introduce itself.
"""

import functools
import numbers
from typing import Any

from peekgym.errors import InvalidInput

# TimeLimit needs a number. This one is the largest that the engine takes.
ENDLESS = 10**15
# The spec of a sync or async batch is out of our reach, so its JSON cannot say whether its steps were given.
UNCERTAIN = (
    "this spec does not say whether max_episode_steps={steps} was given, so it is taken for the default, "
    "which yields to max_ticks; to keep it, pass max_decisions={steps}"
)


class Default(int):
    """A ``max_episode_steps`` that nobody asked for. A spec repeats it as the keyword ``horizon``."""


def is_default(steps: Any, horizon: int | None) -> bool:
    if isinstance(horizon, Default):
        return isinstance(steps, Default)
    # JSON drops the mark. The spec of an environment that was given its steps has a horizon of 0.
    return bool(horizon) and steps == horizon


def record(spec: Any, horizon: int) -> None:
    """Notes in a spec which ``max_episode_steps`` is only a default: 0 for none."""
    if spec is not None and "horizon" in spec.kwargs:
        spec.kwargs["horizon"] = horizon


def only_steps_given(options: dict[str, Any]) -> bool:
    return options.get("max_episode_steps") is not None and options.get("max_ticks") is None


def for_engine(options: dict[str, Any], default_ticks: int | None) -> dict[str, Any]:
    """Puts the limits among some keywords in the engine's terms, supposing that a step is one tick.

    With no ``default_ticks``, the task's own apply.
    """
    options = dict(options)
    if only_steps_given(options):
        options["max_ticks"] = 0
    elif options.get("max_ticks") is None and default_ticks is not None:
        options["max_ticks"] = default_ticks

    steps = options.pop("max_episode_steps", None)
    if steps is None or steps == -1:
        return options
    if not isinstance(steps, numbers.Real) or steps < 1:
        raise InvalidInput(f"max_episode_steps must be at least 1, or -1 for no limit, not {steps!r}")
    decisions = options.get("max_decisions") or steps
    if isinstance(decisions, numbers.Real):  # The server refuses anything else.
        options["max_decisions"] = min(decisions, steps)
    return options


def most_steps(rules: dict[str, Any]) -> int:
    """Returns the most steps that the engine allows an episode."""
    return int(min(rules["max_ticks"] or ENDLESS, rules["max_decisions"] or ENDLESS))


def introduce(time_limit: Any, env_class: type[Any]) -> None:
    """Has each new ``time_limit`` wrapper of an ``env_class`` ask its ``_meet_time_limit`` which limit to keep.

    The wrappers of all other environments stay as they are.
    """
    construct = time_limit.__init__

    @functools.wraps(construct)
    def construct_and_ask(wrapper: Any, *arguments: Any, **keywords: Any) -> None:
        construct(wrapper, *arguments, **keywords)
        env = getattr(wrapper.env, "unwrapped", None)
        if isinstance(env, env_class):
            wrapper._max_episode_steps = env._meet_time_limit(wrapper._max_episode_steps)

    time_limit.__init__ = construct_and_ask
