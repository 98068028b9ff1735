"""The crossing between Python and JavaScript.

`js` and `pyodide` are imported inside functions, so that the library also imports in CPython.
"""

import time
from collections.abc import Callable
from typing import Any

#: A JavaScript object behind a Pyodide proxy.
Js = Any


class Wrapper:
    """A Python object that stands for `raw` wherever it appears in a descriptor."""

    raw: Js


def now_ms() -> float:
    """Returns a monotonic time in milliseconds."""
    return time.perf_counter() * 1000


def global_scope() -> Js:
    """Returns JavaScript's `globalThis`."""
    import js

    return js


def is_missing(value: Js) -> bool:
    """Returns whether a value is JavaScript's null (`jsnull`) or undefined (None)."""
    from pyodide.ffi import jsnull

    return value is None or value is jsnull


def to_js(value: Any) -> Js:
    """Copy dicts, lists and buffers into JavaScript, leaving no proxy behind to free."""
    from pyodide.ffi import to_js as convert

    return convert(value, create_pyproxies=False, default_converter=_unwrap)


def _unwrap(value: Any, *_: Any) -> Js:
    if isinstance(value, Wrapper):
        return value.raw
    raise TypeError(
        f"A {type(value).__name__} cannot be passed to WebGPU. "
        "Use numbers, text, lists, dicts, bytes and WebGPU objects."
    )


def extended(descriptor: Js, **members: Any) -> Js:
    """A shallow copy of a JavaScript descriptor with more members. The original is not changed."""
    scope = global_scope()
    return scope.Object.assign(scope.Object.new(), descriptor, to_js(members))


def evaluate(source: str) -> Js:
    """Returns the value of a JavaScript expression."""
    from pyodide.code import run_js

    return run_js(source)


def callback(function: Callable[..., object]) -> Js:
    """A function that JavaScript may keep. Its owner calls `destroy()` on it."""
    from pyodide.ffi import create_proxy

    return create_proxy(function)


def after_each_call(resource: Js, method: str, function: Callable[[Js], None]) -> None:
    """Give `function` what each call of the object's method returns, until it is destroyed."""
    earlier = getattr(resource, method).bind(resource)

    def call(*arguments: Js) -> Js:
        result = earlier(*arguments)
        function(result)
        return result

    def restore() -> None:
        setattr(resource, method, earlier)
        proxy.destroy()

    setattr(resource, method, proxy := callback(call))
    before_destroy(resource, restore)


def before_destroy(resource: Js, function: Callable[[], None]) -> None:
    """Call `function` when anyone first calls the object's `destroy()`."""

    earlier = resource.destroy

    def destroy() -> None:
        resource.destroy = earlier
        function()
        resource.destroy()
        proxy.destroy()

    proxy = resource.destroy = callback(destroy)


def attach(proxy: Js, note: Any) -> None:
    """Keep `note` for as long as the proxy lives, which allows no weak reference."""
    # Plain assignment would set it on the JavaScript object.
    object.__setattr__(proxy, "_note", note)


def attached(proxy: Js) -> Any:
    """Returns the note that `attach` gave this proxy, or None."""
    try:
        return object.__getattribute__(proxy, "_note")
    except AttributeError:
        return None


def mapped_bytes(buffer: Js, size: int) -> bytes:
    """Copy the start of a mapped buffer out, and unmap it."""
    data: bytes = buffer.getMappedRange(0, size).to_bytes()
    buffer.unmap()
    return data
