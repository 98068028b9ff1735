"""Imports Bokeh and Panel without the work that only their help texts and HTML pages need.

That work is over a quarter of their import time. `link` is imported after `load` has run.
"""

import functools
import importlib
from collections.abc import Callable
from inspect import Parameter
from typing import Any

import jinja2
from bokeh.model import Model


def load() -> None:
    """Imports the libraries with that work patched out, and then undoes the patches."""
    parameters, get_template = vars(Model)["parameters"], jinja2.Environment.get_template
    model: Any = Model
    environment: Any = jinja2.Environment
    model.parameters = classmethod(_positional_parameters)
    environment.get_template = lambda *given: _DeferredTemplate(lambda: get_template(*given))
    try:
        for name in ("bokeh.plotting", "panel", "panel.io.pyodide"):
            importlib.import_module(name)
    finally:
        model.parameters, environment.get_template = parameters, get_template


def _positional_parameters(model: Any) -> list[tuple[Parameter, str, str]]:
    """Returns the positional parameters of a Bokeh model.

    Bokeh's own describes every property of every model, and only these affect a call.
    """
    return [(Parameter(name, Parameter.POSITIONAL_OR_KEYWORD), "", "") for name in model._args]


class _DeferredTemplate:
    """Compiled when it is first used."""

    def __init__(self, compile_it: Callable[[], jinja2.Template]) -> None:
        self._compile = functools.cache(compile_it)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compile(), name)
