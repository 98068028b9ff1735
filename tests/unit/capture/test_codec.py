import math
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from pyengine.capture import codec
from pyengine.capture.model import LostReason
from pyengine.protocol import Flush, StartJob, StepFrame, decode_command
from tests.conftest import ROOT


@dataclass(frozen=True)
class Sample:
    name: str = ""
    count: int = 0
    times: tuple[float, ...] = ()
    lost: LostReason | None = None
    anything: Any = None


@pytest.mark.parametrize(
    ("data", "place"),
    [
        *(({"times": [1, n]}, r"times\[1\]") for n in (math.nan, -math.inf, 1e30, 10**400, "1")),
        *(({"count": n}, "count") for n in (2**64, -(10**400), 1.0, True)),
        *(({"lost": text}, "lost") for text in ("\ud800", "\x1b[2J\n", "x" * 10**6)),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_unusable_value_is_refused_in_one_short_line_that_gives_its_place(data, place):
    with pytest.raises(codec.DecodeError, match=rf"^sample\.{place}: ") as error:
        codec.decode(Sample, data, "sample")
    assert str(error.value).isprintable() and len(str(error.value)) <= 300


def test_large_number_that_javascript_writes_with_no_point_is_a_float():
    assert codec.decode(Sample, {"times": [10**20]}, "").times == (1e20,)


def test_untyped_field_keeps_a_clear_value_as_large_as_a_float_texture_takes():
    sample = codec.decode(Sample, {"anything": {"clearValue": [3.4e38]}}, "")
    assert codec.dump_json(codec.encode(sample)["anything"]) == '{"clearValue":[3.4e+38]}'


def test_half_of_a_surrogate_pair_costs_one_character_and_not_the_message():
    data = codec.parse_json(r'{"name": "é\ud83d", "\ud83d": "an unknown key"}')
    assert codec.decode(Sample, data, "") == Sample("é?")


def test_numpy_float_is_encoded_as_a_plain_one():
    (time,) = codec.encode(Sample(times=(np.float64(1.5),)))["times"]
    assert (type(time), time) == (float, 1.5)


def test_message_that_leaves_out_its_defaults_equals_one_that_gives_them():
    decoded, made = decode_command('{"kind": "StartJob", "job": 1, "name": "a"}'), StartJob(1, "a")
    assert (decoded, hash(decoded), repr(decoded)) == (made, hash(made), repr(made))
    assert decoded != StartJob(2, "a")
    assert Flush() != StepFrame()


def test_a_field_is_filled_from_the_first_source_that_has_it_unless_it_is_given():
    @dataclass
    class Shown:
        name: str
        count: int
        times: list[float]
        lost: str | None

    reason = next(iter(LostReason))
    first, second = Sample("first", 1, (2.0,), reason), Sample("second")

    shown = codec.made_from(Shown, None, first, second, count=7)

    assert shown == Shown("first", 7, [2.0], reason.value)
    assert type(shown.lost) is str


def test_what_a_plain_page_uses_imports_without_msgspec():
    code = """
import sys
from unittest.mock import MagicMock
sys.modules.update(dict.fromkeys(["js", "pyodide", "pyodide.ffi"], MagicMock()), msgspec=None)
from pyengine import Control, Engine, Scene, TimingManager
from pyengine.bench import Case, benchmark
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
