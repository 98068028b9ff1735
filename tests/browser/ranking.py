"""For tests that rank times on a software adapter."""

import pytest


def ranked(measure, holds, length=0.4):
    """The result of `measure(length)`, whose times must be such that `holds(result)`.

    `length` is in whatever `measure` takes: seconds, or frames.

    SwiftShader's times follow whatever else the processor does. A short measurement that this
    upsets is followed by a longer one, twice at most. Whatever `measure` asserts holds every time.
    """
    for times in (1, 4, 12):
        if holds(result := measure(times * length)):
            return result
    pytest.fail(f"The times rank wrongly in three measurements. The last: {result}")
