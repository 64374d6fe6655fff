"""An interrupt can land after the server has answered, when the caller will never learn what changed.

Python runs signal handlers as a function begins, after a call into C (a lock's release is one), and as a loop goes
round, but not as a function returns. A ``try`` around a method's whole body therefore sees every one of them.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def guarded(method: Method) -> Method:
    """For a method that changes the lanes of ``self._batch``. Each ``step`` spells this out, to save a call."""

    @functools.wraps(method)
    def guarded_method(self: Any, *arguments: Any, **keywords: Any) -> Any:
        batch = self._batch
        request = batch.request
        try:
            return method(self, *arguments, **keywords)
        except BaseException as error:
            batch.note_failure(error, request)
            raise

    return cast(Method, guarded_method)
