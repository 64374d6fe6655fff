"""Episode statistics as SB3's ``Monitor`` keeps them, with each episode's looks and cost besides."""

import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import ResultsWriter

from peekgym.env import Env
from peekgym.errors import InvalidInput

TOTALS = ("total_looks", "total_cost")
# The keywords and the methods of Monitor that a batch has too.
KEYWORDS = {"info_keywords", "override_existing"}
METHODS = {"get_episode_rewards": "r", "get_episode_lengths": "l", "get_episode_times": "t"}


def _totals(spec: dict[str, Any], looks: int, paid: float) -> dict[str, Any]:
    if spec["multi_tick"]:  # A step's cost is then discounted, and that of an episode is not.
        paid = looks * spec["rules"]["cost"]
    return {"total_looks": looks, "total_cost": float(paid)}


class Totals(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Puts a single environment's totals in the last ``info`` of each episode, where a ``Monitor`` finds them."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.Wrapper.__init__(self, env)
        if not isinstance(env.unwrapped, Env):
            raise InvalidInput(f"{env} is not one of peekgym's; give it to Stable-Baselines3's own make_vec_env")
        self._task_spec = env.unwrapped._batch.spec
        self._looks = 0
        self._paid = 0.0

    def reset(self, **keywords: Any) -> Any:
        self._looks = 0
        self._paid = 0.0
        return self.env.reset(**keywords)

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._looks += int(info["bought"].sum()) if "bought" in info else info.get("looked", True)
        self._paid += info.get("cost", 0)
        if terminated or truncated:
            info |= _totals(self._task_spec, self._looks, self._paid)
        return observation, reward, terminated, truncated, info


class BatchMonitor:
    """What a ``Monitor`` around ``Totals`` would do in each lane."""

    def __init__(
        self,
        spec: dict[str, Any],
        folder: str | None = None,
        start_index: int = 0,
        info_keywords: tuple[str, ...] = TOTALS,
        override_existing: bool = True,
    ) -> None:
        lanes = spec["lanes"]
        self.steps = 0
        self._spec = spec
        self._keywords = info_keywords
        self._start_time = time.time()
        self._began = np.zeros(lanes, int)
        self._returns = np.zeros(lanes)
        self._looks = np.zeros(lanes, int)
        self._paid = np.zeros(lanes)
        self._history: dict[str, list[list[float]]] = {key: [[] for _ in range(lanes)] for key in METHODS.values()}
        self._files = []
        if folder is not None:
            self._files = [str(Path(folder, str(start_index + lane))) for lane in range(lanes)]
        header = {"t_start": self._start_time, "env_id": f"peekgym/{spec['task']}"}
        for file in self._files:
            ResultsWriter(file, header, info_keywords, override_existing).close()

    def restart(self, lanes: NDArray[Any] | slice) -> None:
        self._began[lanes] = self.steps
        self._returns[lanes] = 0
        self._looks[lanes] = 0
        self._paid[lanes] = 0

    def add_step(self, columns: dict[str, NDArray[Any]]) -> None:
        self.steps += 1
        self._returns += columns["reward"]
        if "looked" in columns:
            self._looks += columns["bought"].sum(axis=1) if "bought" in columns else columns["looked"]
            self._paid += columns["cost"]

    def end_episodes(self, lanes: NDArray[Any], infos: list[dict[str, Any]]) -> None:
        """Completes the last ``info`` of the episodes in these lanes."""
        seconds = round(time.time() - self._start_time, 6)
        lengths = self.steps - self._began[lanes]
        looks = self._looks[lanes] if "looked" in infos[0] else lengths
        columns = lanes, self._returns[lanes], lengths, looks, self._paid[lanes]
        for lane, total, length, looked, paid in zip(*(column.tolist() for column in columns), strict=True):
            info = infos[lane]
            info |= _totals(self._spec, looked, paid)
            episode = {"r": round(total, 6), "l": length, "t": seconds}
            for key in self._keywords:
                episode[key] = info[key]
            info["episode"] = episode
            self._history["r"][lane].append(total)
            self._history["l"][lane].append(length)
            self._history["t"][lane].append(seconds)
            if self._files:
                self._write(lane, episode)
        self.restart(lanes)

    def _write(self, lane: int, episode: dict[str, Any]) -> None:
        """Opens the file afresh, since a batch may have more lanes than a process may have open files."""
        writer = ResultsWriter(self._files[lane], extra_keys=self._keywords, override_existing=False)
        writer.write_row(episode)
        writer.close()

    def history(self, method: str, lane: int) -> list[float]:
        return self._history[METHODS[method]][lane]
