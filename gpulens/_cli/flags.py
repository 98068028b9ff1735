"""Turns options into flags. A command declares a whole group as one parameter of its type."""

import functools
import inspect
import typing
from collections.abc import Callable, Sequence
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

    A group is a parameter whose type is a class of `gpulens._options`. It is given a dict.
    """
    groups, spread = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        if typing.is_typeddict(parameter.annotation):
            groups[name] = declared(parameter.annotation)
            spread += [_flag(option, *each) for option, each in groups[name].items()]
        else:
            spread.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def gathering(**values: Any) -> None:
        given = {name: {each: values.pop(each) for each in group} for name, group in groups.items()}
        command(**values, **given)

    gathering.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathering.__annotations__ = {p.name: p.annotation for p in spread}
    return gathering


def _flag(name: str, kind: Any, about: Help) -> inspect.Parameter:
    typed = {tuple[int, int]: str, Sequence[str]: list[str]}.get(kind, kind)
    flag = typer.Option(as_flag(name), metavar=about.metavar, help=about.text, case_sensitive=False)
    hint = Annotated[typed | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
