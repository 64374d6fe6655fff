"""OpenAI's gym 0.26, which calls ``register`` through an entry point when it is imported."""

from typing import Any

# The package gym is only half imported at this point, so its modules are named in full.
import gymnasium
from gym import core, spaces
from gym.envs import registration

from peekgym import _spaces
from peekgym.env import Env


class GymEnv(core.Env):  # type: ignore[misc]
    metadata = Env.metadata

    def __init__(self, task: str, render_mode: str | None = None, **options: Any) -> None:
        self.env, self.render_mode = Env(task, render_mode=render_mode, **options), render_mode
        self.action_space = _spaces.build(self.env._batch.spec["action_space"], spaces)
        self.observation_space = _spaces.build(self.env._batch.spec["observation_space"], spaces)

    spec = Env.spec
    _spec = None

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


def register() -> None:
    for name, spec in gymnasium.registry.items():
        if spec.namespace == "peekgym" and name not in registration.registry:
            # Its checker uses names that NumPy 2 has removed.
            registration.register(
                name,
                f"{__name__}:GymEnv",
                max_episode_steps=spec.max_episode_steps,
                disable_env_checker=True,
                kwargs=spec.kwargs,
            )
