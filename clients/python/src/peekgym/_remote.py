"""What single and vector environments share: snapshots, pickling, and keeping the token out of sight."""

import weakref
from typing import Any

from peekgym._batch import Batch


class Secret(str):
    def __repr__(self) -> str:
        return "'<hidden>'"


class Remote:
    _batch: Batch
    _spec: Any = None

    @property
    def spec(self) -> Any:
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        # Gymnasium records the keywords of make here, and prints them freely.
        if spec is not None and spec.kwargs.get("token"):
            spec.kwargs["token"] = Secret(spec.kwargs["token"])
        self._spec = spec

    def snapshot(self) -> bytes:
        """Saves the whole state, random streams and last samples included, for ``restore`` here or on any server."""
        return self._batch.snapshot()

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
