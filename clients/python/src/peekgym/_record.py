"""A reply of the server's, as users get it."""

from collections.abc import Mapping
from typing import Any


class Record(dict[str, Any]):
    """A reply: a dict whose keys are also attributes, and which prints as the command line would."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__({key: _records(value) for key, value in fields.items()})
        self._text = self.pop("text", None)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __str__(self) -> str:
        return self._text or repr(self)


def _records(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [Record(item) for item in value]
    return Record(value) if isinstance(value, dict) else value
