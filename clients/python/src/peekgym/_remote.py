"""What single and vector environments share: snapshots, pickling, seeds, and keeping the token out of sight."""

import weakref
from typing import Any

from peekgym import _attributes, _limits, _tokens
from peekgym._batch import Batch

# Gymnasium's np_random_seed after an assignment to np_random.
UNKNOWN_SEED = -1


class Remote:
    _batch: Batch
    _spec: Any = None
    _np_random_seed: int | None
    _steps_given = False
    # Whether the server's random streams are under way. A pickle that does not say so is taken to be.
    _seeded = True

    def __setattr__(self, name: str, value: Any) -> None:
        _attributes.check_assignment(self, getattr(self, "_batch", None), name)
        super().__setattr__(name, value)

    @property
    def spec(self) -> Any:
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        # Gymnasium records the keywords of make here, and prints and saves them freely.
        if spec is not None and spec.kwargs.get("token"):
            spec.kwargs["token"] = _tokens.hide(spec.kwargs["token"])
        if self._steps_given:
            _limits.record(spec, 0)
        self._spec = spec

    def snapshot(self) -> bytes:
        """Saves the whole state, random streams and last samples included, for ``restore`` here or on any server."""
        return self._batch.snapshot()

    def _implied_seed(self: Any) -> int | None:
        """Returns the seed for a reset that has none, or None to carry the streams on.

        The client draws the first seed, so that ``np_random_seed`` repeats that reset as it does in Gymnasium.
        """
        if self.np_random_seed == UNKNOWN_SEED:
            return int(self.np_random.integers(2**63))
        if self._seeded and not self._batch.connection.broken:
            return None
        if self._seeded:  # The streams were lost, and the old seed would play old episodes again.
            self._np_random_seed = None
        return int(self.np_random_seed)

    def _adopt(self, batch: Batch) -> None:
        owner = weakref.proxy(self)  # A cycle would keep a dropped environment's server running.
        self._batch, batch.on_new_columns = batch, lambda: owner._bind()
        self._bind()

    def _bind(self) -> None:
        """Makes the views of the batch's columns that ``step`` reads. Their names begin with ``_read``."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_read")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self._batch)
