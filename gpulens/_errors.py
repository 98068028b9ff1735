"""What the API raises. The tasks speak of flags, and here those become arguments."""

import contextlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gpulens import _failures as errors
from gpulens._cli.flags import OPTION_NAMES
from pyengine.capture import file

if TYPE_CHECKING:
    from gpulens._capture import Capture


class Error(Exception):
    """The browser, the GPU or the target failed."""

    #: The frames that were recorded before the failure, if any were.
    capture: "Capture | None" = None


class InputError(Error, ValueError):
    """An argument cannot be used."""


class CaptureError(InputError, file.CaptureError):
    """A file cannot be read or written."""


for _public in (Error, InputError, CaptureError):
    _public.__module__ = "gpulens"

_OWN = ("frames", "seconds", "runs", "run", "warmup", "size", "grid", "gate", "fail_above")
_ARGUMENTS = {f"--{name.replace('_', '-')}": f"`{name}`" for name in (*_OWN, *OPTION_NAMES)} | {
    "--pass": "`pass_name`",
    "--force": "`force=True`",
    "--reload": "`reload=True`",
    "--time-steps": "`time_steps=True`",
}
_FLAG = re.compile(r"(?<![^ (])--[a-z-]+(?![\w=/-]|\.\w)")


def in_python_terms(message: str) -> str:
    message = re.sub(r"--browser-flag=(\S+?)(?=\.?(?: |$))", r'`browser_flag=["\1"]`', message)
    message = message.replace(" --gpu software", ' `gpu="software"`')
    return _FLAG.sub(lambda flag: _ARGUMENTS.get(flag[0], flag[0]), message)


@contextlib.contextmanager
def public_errors() -> Iterator[None]:
    try:
        yield
    except errors.HostError as error:
        kind = InputError if isinstance(error, errors.InputError) else Error
        raise kind(in_python_terms(str(error))) from None
    except CaptureError:
        raise
    except file.CaptureError as error:
        raise CaptureError(str(error)) from None
