"""Turns options into flags. A command declares a whole group as one parameter of its type."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

from gpulens._options import Help, declared


def as_flag(name: str, value: object = None) -> str:
    """Spells an option for the command line, as in `--pass` or `--gpu software`."""
    flag = "--pass" if name == "pass_name" else f"--{name.replace('_', '-')}"
    if isinstance(value, list):
        return " ".join(f"{flag}={each}" for each in value)
    return flag if value is None or value is True else f"{flag} {value}"


def with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """Returns the command as Typer needs it, with a parameter for each option of each group.

    A group is a class of `gpulens._options`, or a dataclass of Typer's options and other groups.
    """
    spread = list(_spread(command))

    @functools.wraps(command)
    def gathering(**values: Any) -> None:
        _gather(command, values)

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in spread])
    gathering.__signature__ = signature  # type: ignore[attr-defined]
    gathering.__annotations__ = {p.name: p.annotation for p in spread}
    return gathering


def _is_group(kind: Any) -> bool:
    return typing.is_typeddict(kind) or dataclasses.is_dataclass(kind)


def _spread(taker: Any) -> Iterator[inspect.Parameter]:
    if typing.is_typeddict(taker):
        yield from (_flag(name, *each) for name, each in declared(taker).items())
        return
    for parameter in inspect.signature(taker).parameters.values():
        yield from _spread(parameter.annotation) if _is_group(parameter.annotation) else [parameter]


def _flag(name: str, kind: Any, about: Help) -> inspect.Parameter:
    if typing.get_origin(kind) is typing.Literal:
        choices: Any = StrEnum
        kind = choices(name, {word: word for word in typing.get_args(kind)})
    typed = {tuple[int, int]: str, Sequence[str]: list[str]}.get(kind, kind)
    flag = typer.Option(as_flag(name), metavar=about.metavar, help=about.text, case_sensitive=False)
    hint = Annotated[typed | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)


def _gather(taker: Any, values: dict[str, Any]) -> Any:
    if typing.is_typeddict(taker):
        return {name: values[name] for name in declared(taker)}
    kinds = {name: each.annotation for name, each in inspect.signature(taker).parameters.items()}
    return taker(
        **{
            name: _gather(kind, values) if _is_group(kind) else values[name]
            for name, kind in kinds.items()
        }
    )
