"""The render mode ``rgb_array_list`` for a batch: what Gymnasium's ``RenderCollection`` would keep for each lane."""

from typing import Any

import numpy as np

from peekgym._batch import Batch


class Frames:
    def __init__(self, lanes: int) -> None:
        self._lists: list[list[Any]] = [[] for _ in range(lanes)]
        self._ended = np.zeros(lanes, bool)

    def after_reset(self, batch: Batch, mask: Any) -> None:
        for lane in range(len(self._lists)):
            if mask is None or mask[lane]:
                self._lists[lane] = [batch.render(lane)[0]]
                self._ended[lane] = False

    def after_step(self, batch: Batch) -> None:
        ended = batch.columns["terminated"] | batch.columns["truncated"]
        restarted = ended if batch.spec["autoreset"] == "same_step" else self._ended
        for lane, frames in enumerate(self._lists):
            if restarted[lane]:
                frames.clear()
            frames.append(batch.render(lane)[0])
        self._ended = ended

    def take(self, lane: int) -> list[Any]:
        frames = self._lists[lane]
        self._lists[lane] = []
        return frames
