"""Imports Bokeh and Panel without the work that only their help texts and HTML pages need.

That work is over a quarter of their import time. `link` is imported after `load` has run.
"""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any

import jinja2
from bokeh.model import Model


def load() -> None:
    with (
        _replaced(Model, "parameters", classmethod(_positional_parameters)),
        _replaced(jinja2.Environment, "get_template", _deferring(jinja2.Environment.get_template)),
    ):
        for name in ("bokeh.plotting", "panel", "panel.io.pyodide"):
            importlib.import_module(name)


def _positional_parameters(model: Any) -> list[tuple[Parameter, str, str]]:
    """Bokeh's own describes every property of every model, and only these affect a call."""
    return [(Parameter(name, Parameter.POSITIONAL_OR_KEYWORD), "", "") for name in model._args]


class _DeferredTemplate:
    """Compiled when it is first used."""

    def __init__(self, compile_it: Callable[[], jinja2.Template]) -> None:
        self._compile = functools.cache(compile_it)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compile(), name)


def _deferring(get_template: Callable[..., jinja2.Template]) -> Callable[..., _DeferredTemplate]:
    return lambda *arguments: _DeferredTemplate(lambda: get_template(*arguments))


@contextlib.contextmanager
def _replaced(owner: type, name: str, stand_in: object) -> Iterator[None]:
    original = vars(owner)[name]
    setattr(owner, name, stand_in)
    try:
        yield
    finally:
        setattr(owner, name, original)
