"""Reads a model from one of Gymnasium's toy-text environments, if its table describes how it plays."""

import inspect
from typing import Any

from peekgym.errors import InvalidInput

# The step and reset of these classes pass episodes on as they are.
_LIBRARIES = {"gymnasium", "gym", "stable_baselines3", "peekgym"}
_HARMLESS = {
    "Wrapper",
    "PassiveEnvChecker",
    "OrderEnforcing",
    "TimeLimit",
    "Autoreset",
    "AutoResetWrapper",
    "HumanRendering",
    "RenderCollection",
    "RecordVideo",
    "RecordEpisodeStatistics",
    "Monitor",
    "FourValueEnv",
}
_BY_HAND = "pass model={'P': table, 'start': probabilities} with the changes written into it"


def is_env(model: Any) -> bool:
    return hasattr(model, "unwrapped")


def read(env: Any) -> dict[str, Any]:
    """Returns the outermost table and start distribution."""
    layers = _layers(env)
    table = _outermost(layers, "P", "step", "rewards, observations, actions or endings")
    if table is None:
        raise InvalidInput(f"model must be a toy-text environment, and {env} has no table P")
    start = _outermost(layers, "initial_state_distrib", "reset", "how episodes start")
    if start is None:
        raise InvalidInput(
            f"model: {env} has no initial_state_distrib to say where it starts; pass model={{'P': ..., 'start': ...}}"
        )
    bare = layers[-1]
    if getattr(bare, "fickle_passenger", False) and getattr(bare, "fickle_probability", 1) > 0:
        raise InvalidInput("model: the table P does not describe fickle_passenger, who changes destination outside it")
    return {"P": table, "start": start}


def time_limit(model: Any) -> int | None:
    """Returns the limit of a model that is an environment and has one."""
    if not is_env(model):
        return None
    limits = [_own(layer, "_max_episode_steps") for layer in _layers(model)]
    return min((limit for limit in limits if limit), default=None)


def _layers(env: Any) -> list[Any]:
    """Returns the wrappers from the outside in, and then the environment."""
    layers = [env]
    while env is not env.unwrapped:
        env = getattr(env, "env", env.unwrapped)
        layers.append(env)
    return layers


def _own(layer: Any, name: str) -> Any:
    """Older wrappers answer for what they wrap, which is not having the attribute."""
    if layer is not layer.unwrapped and inspect.getattr_static(layer, name, None) is None:
        return None
    return getattr(layer, name, None)


def _outermost(layers: list[Any], name: str, method: str, effect: str) -> Any:
    """Returns the attribute that describes ``method``, and refuses any layer that may depart from it."""
    values = [_own(layer, name) for layer in layers]
    value = next((value for value in values if value is not None), None)
    if value is None:
        return None
    # A wrapper that only hands on the table from within has none of its own.
    owner = max(depth for depth, held in enumerate(values) if held is value)
    suspects = [layer for layer in layers[:owner] if not _harmless(getattr(layer, method))]
    if _overrides_toy_text(layers[owner], method):
        suspects.append(layers[owner])
    if suspects:
        raise InvalidInput(
            f"model: {type(suspects[0]).__name__} may change {effect}, which {name} does not describe; {_BY_HAND}"
        )
    return value


def _module(definition: Any) -> str:
    return getattr(definition, "__module__", None) or ""


def _harmless(method: Any) -> bool:
    library = _module(method).partition(".")[0]
    defining_class = getattr(method, "__qualname__", "").partition(".")[0]
    return library in _LIBRARIES and defining_class in _HARMLESS


def _overrides_toy_text(env: Any, method: str) -> bool:
    inherits = any(".toy_text." in _module(base) for base in type(env).__mro__)
    return inherits and ".toy_text." not in _module(getattr(env, method))
