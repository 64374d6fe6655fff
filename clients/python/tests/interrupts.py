"""Interrupts a call at each place where Python could run a signal handler."""

import gc
import itertools
import sys

import pytest

import peekgym


def interrupted(call, place):
    """Reports whether the call got as far as that place."""
    places = itertools.count()

    def interrupt(frame, event, _):
        if event in ("call", "c_return") and frame.f_code is not interrupted.__code__ and next(places) == place:
            raise KeyboardInterrupt

    gc.disable()  # Python drops an interrupt that lands in a finaliser.
    sys.setprofile(interrupt)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
        gc.enable()
    return False


def assert_no_interrupt_passes_unnoticed(call, *, begin, step, snapshot):
    """After each, either nothing has changed or ``step`` raises. ``call`` alters what ``begin`` starts."""
    noticed = 0
    for place in itertools.count():
        begin()
        step()
        before = snapshot()
        if not interrupted(call, place):
            break
        try:
            after = snapshot()
        except peekgym.ConnectionLost:
            noticed += 1
            with pytest.raises(peekgym.ConnectionLost, match="interrupted"):
                step()
        else:
            assert after == before, place
    assert snapshot() != before
    assert noticed > 0
