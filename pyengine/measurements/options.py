"""How a measurement declares its options: once, as the fields of a frozen dataclass.

A field that is annotated with a `Flag` is an option of the command and an argument of the API's
function. The other fields are for GPU Lens's own use.
"""

import dataclasses
import typing
from typing import Annotated, Any, ClassVar, NamedTuple, Self

#: The most pixels along a picture's longer side, in a capture, a report or the dashboard.
PICTURE_SIDE = 640


class Flag(NamedTuple):
    """Offers a field to users."""

    help: str
    #: What the help calls its value.
    metavar: str | None = None
    #: For a pair of whole numbers, such as 4x4: what the two are, and the most that each may be.
    pair: tuple[str, int] | None = None


class Offered(NamedTuple):
    """A field that has a `Flag`."""

    flag: Flag
    #: Its type, without the None.
    kind: Any
    #: `dataclasses.MISSING` if users have to give it.
    default: Any


RunName = Annotated[
    str | None, Flag("Take a page's runs from its performance.measure NAME.", "NAME")
]
PassName = Annotated[str | None, Flag("One pass. By default, all.", "NAME")]
#: For the whole job. None suits the adapter and the amount of work.
Seconds = Annotated[
    float | None, Flag("Stop repeating after this long, however wide the intervals.", "S")
]


class ReplayOptions:
    """The base of every measurement's options. Each also has the field `seconds: Seconds`."""

    __slots__ = ()

    #: The help of the command's `-o`.
    OUTPUT_HELP: ClassVar[str] = "An .html report, or a capture with the result."
    #: Whether to freeze a page's commonest kind of run, and not its next frame. The options then
    #: have a field `dispatches`, in which they are told how many that run has.
    FREEZES_USUAL_RUN: ClassVar[bool] = False
    #: Whether a page's first few frames are left out of the live figures.
    WARMS_UP: ClassVar[bool] = True
    #: Whether a page is first sampled, traced and watched for leaks, which gives an answer even if
    #: the replay fails. The options then have a field `frames`, and the saved result `failed`.
    CHECKS_UP: ClassVar[bool] = False
    #: Whether the command has `--markdown`, which prints the result's `markdown()`.
    HAS_MARKDOWN: ClassVar[bool] = False

    @classmethod
    def offered(cls) -> dict[str, Offered]:
        """Returns the fields that users may give, by name."""
        found = {}
        for field in dataclasses.fields(cls):  # type: ignore[arg-type]
            if typing.get_origin(field.type) is Annotated:
                kind, flag = typing.get_args(field.type)
                choices = typing.get_args(kind)
                kind = choices[0] if type(None) in choices else kind
                found[field.name] = Offered(flag, kind, field.default)
        return found

    def for_output(self, picture_side: int | None) -> Self:
        """Returns these options for a caller that awaits the result, with no view of progress.

        `picture_side` is the size at which it will show pictures, or None if it shows none.
        """
        return self

    def view(self) -> dict[str, Any]:
        """Returns the keywords for `wording.sections`: options that change only what is shown."""
        return {}
