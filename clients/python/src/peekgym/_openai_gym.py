"""OpenAI's gym 0.26, which calls ``register`` through an entry point when it is imported."""

from typing import Any

# The package gym is only half imported at this point, so its modules are named in full.
import gymnasium
from gym import core, spaces, version
from gym.envs import registration
from gym.wrappers.time_limit import TimeLimit

from peekgym import _attributes, _limits, _spaces
from peekgym._batch import Batch
from peekgym._interrupts import guarded
from peekgym.env import Env


class GymEnv(core.Env):  # type: ignore[misc]
    metadata = Env.metadata

    def __init__(self, task: str, render_mode: str | None = None, **options: Any) -> None:
        self.env, self.render_mode = Env(task, render_mode=render_mode, **options), render_mode
        self.metadata = self.env.metadata
        self.action_space = _spaces.build(self.env._batch.spec["action_space"], spaces)
        self.observation_space = _spaces.build(self.env._batch.spec["observation_space"], spaces)

    spec = Env.spec
    _spec: Any = None
    _steps_given = False

    def __setattr__(self, name: str, value: Any) -> None:
        _attributes.check_assignment(self, self.env._batch if "env" in vars(self) else None, name)
        super().__setattr__(name, value)

    def _meet_time_limit(self, steps: int) -> int:
        steps = self.env._meet_time_limit(steps)
        if self._spec is not None:
            self._spec.max_episode_steps = steps
        return steps

    @property
    def _batch(self) -> Batch:
        return self.env._batch

    @guarded
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        result = self.env.reset(seed=seed, options=options)
        self.np_random = self.env.np_random
        return result

    def step(self, action: Any) -> Any:
        return self.env.step(action)

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()


_limits.introduce(TimeLimit, GymEnv)


def register() -> None:
    if tuple(map(int, version.VERSION.split(".")[:2])) < (0, 26):  # Its reset and step return other things.
        return
    for name, spec in gymnasium.registry.items():
        if spec.namespace == "peekgym" and name not in registration.registry:
            # Its checker uses names that NumPy 2 has removed.
            registration.register(
                name,
                f"{__name__}:GymEnv",
                reward_threshold=spec.reward_threshold,
                max_episode_steps=spec.max_episode_steps,
                disable_env_checker=True,
                kwargs=spec.kwargs,
            )
            registration.registry[name].version = spec.version
