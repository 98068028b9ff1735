"""The base class of every message."""

import typing
from dataclasses import dataclass, field
from typing import Any


@typing.dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Message:
    """A message. Each subclass is a dataclass, which the type checker treats as frozen.

    The engine imports this module before its first frame, and `dataclass` compiles every method
    that it adds. So it adds only `__init__`, and all messages share the others.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # For a class with no docstring, `dataclass` would work one out from its signature.
        cls.__doc__ = cls.__doc__ or cls.__name__
        dataclass(eq=False, repr=False)(cls)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and members_of(other) == members_of(self)

    def __hash__(self) -> int:
        return hash(tuple(members_of(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}{members_of(self)}"


def members_of(message: Any) -> dict[str, Any]:
    """Returns a message's fields by name, in their order."""
    return {name: getattr(message, name) for name in message.__match_args__}
