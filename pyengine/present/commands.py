"""Writes commands that a user can paste."""

import shlex
from collections.abc import Sequence
from urllib.parse import urlencode

from pyengine.analysis.recorder import Recorder
from pyengine.capture.model import Conditions

_LONGEST_WORD = 300
_FEWEST_SECONDS, _MOST_SECONDS = 20, 600


def command(*words: str) -> str:
    """Returns a `gpulens` command with these arguments, quoted for a shell."""
    return shlex.join(["gpulens", *(word[:_LONGEST_WORD] for word in words)])


def command_on(target: Sequence[str], name: str, *words: str) -> str | None:
    """Returns a command on the target that `target_words` gave, or None if it is not known."""
    if not target:
        return None
    # What the user typed is never cut, and a page's own text is.
    own = (word[:_LONGEST_WORD] for word in words)
    return shlex.join(["gpulens", name, target[0], *own, *target[1:]])


def advising(text: str, target: Sequence[str], name: str, *words: str) -> str:
    """Returns a sentence of advice, ending in its command if the target is known."""
    return f"{text} Run: {pasted}" if (pasted := command_on(target, name, *words)) else text


def more_seconds(given: float) -> str:
    """Returns the option that allows a replay several times the seconds that it was given."""
    return f"--seconds={min(_MOST_SECONDS, max(_FEWEST_SECONDS, round(3 * given)))}"


def target_words(recorder: Recorder) -> tuple[str, ...]:
    """Returns the target as the user typed it, and then their options for the page and browser."""
    return recorder.typed or recorded_target(recorder.conditions)


def recorded_target(conditions: Conditions) -> tuple[str, ...]:
    """Returns the target as a capture names it, with a scene's parameters. It may name none."""
    values = urlencode({name: f"{value:g}" for name, value in conditions.parameters.items()})
    return (conditions.target + (f"?{values}" if values else ""),) if conditions.target else ()
