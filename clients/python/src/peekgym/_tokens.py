"""Tokens stay in this module. Specs and pickles hold a random stand-in, which means nothing to another process."""

import os
import secrets
from typing import Any

from peekgym.errors import InvalidInput

_PREFIX = "<hidden token "
_stand_ins: dict[str, str] = {}
_tokens: dict[str, str] = {}


def hide(token: Any) -> str | None:
    """Returns a token's stand-in."""
    if token is None:
        return None
    if not isinstance(token, str):
        raise InvalidInput(f"token must be a str, not {type(token).__name__}")
    if not token or token.startswith(_PREFIX):
        return token
    stand_in = _stand_ins.setdefault(token, f"{_PREFIX}{secrets.token_hex(8)}>")
    _tokens[stand_in] = token
    return stand_in


def reveal(stand_in: str | None) -> str:
    """Returns the token to send: PEEKGYM_TOKEN, unless this process was given the one that is meant."""
    token = _tokens.get(stand_in or "") or os.environ.get("PEEKGYM_TOKEN", "")
    token = token.strip()
    if not token.isascii() or not token.isprintable():
        raise InvalidInput("token holds a line break, or another character that is not printable ASCII")
    return token


def echoed(stand_in: str | None, text: str) -> bool:
    """Whether a peer's words repeat the token."""
    token = reveal(stand_in)
    return bool(token) and token in text


class Keywords(dict[str, Any]):
    """An id's registered keywords. Gymnasium adds the caller's to a copy, which it may then print or keep."""

    def update(self, *others: Any, **more: Any) -> None:
        super().update(*others, **more)
        if "token" in self:
            self["token"] = hide(self["token"])
