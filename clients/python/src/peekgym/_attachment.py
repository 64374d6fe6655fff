"""A model's content, which travels as bytes beside its request."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Attachment:
    name: str
    # Bytes, or arrays that may be the caller's own.
    pieces: list[Any]

    def own_copy(self) -> "Attachment":
        """Is for a model that will be sent again, by when the caller may have changed its arrays."""
        return Attachment(self.name, [b"".join(self.pieces)])
