"""The interface that gym had before version 0.26, which much published code expects."""

from typing import Any


class FourValueEnv:
    """Gives an environment of gym 0.26 or Gymnasium ``seed``, a bare ``reset`` and a ``step`` of four values."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self._seed: int | None = None

    def seed(self, seed: int | None = None) -> list[int | None]:
        self._seed = seed
        return [seed]

    def reset(self) -> Any:
        observation, _ = self.env.reset(seed=self._seed)
        self._seed = None
        return observation

    def step(self, action: Any) -> tuple[Any, float, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated:
            info["TimeLimit.truncated"] = not terminated
        return observation, reward, terminated or truncated, info

    def render(self, mode: str | None = None) -> Any:
        if self.env.render_mode is None or mode not in (None, self.env.render_mode):
            raise ValueError(f"make the environment with render_mode={mode or 'human'!r} to render it so")
        return self.env.render()

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):  # Unpickling asks before env is set.
            raise AttributeError(name)
        return getattr(self.env, name)
