"""A budget's amount, as a user types it."""

import math
import re

from pyengine.compare.figures import Unit

# A comma is taken only between groups of three digits: "1,5" is a fraction in much of the world.
_AMOUNT = re.compile(
    r"((?:[1-9]\d{0,2}(?:[,_ ]\d{3})+|\d+)(?:\.\d*)?(?:e\+?\d{1,2})?|\.\d+)\s*([a-z]*)"
)
_SCALES = {
    Unit.COUNT: {"": 1, "k": 10**3, "m": 10**6},
    Unit.BYTES: {"": 1, "b": 1, "byte": 1, "bytes": 1}
    | {f"{prefix}b": 1000**power for power, prefix in enumerate("kmgt", 1)}
    | {f"{prefix}ib": 1024**power for power, prefix in enumerate("kmgt", 1)},
}
_EXAMPLES = {
    Unit.MS: "a pass and milliseconds, as in shadow=1.5",
    Unit.COUNT: "a count, as in 500, 20,000 or 1.5M",
    Unit.BYTES: "a size, as in 512MB, 1.5GiB or 0",
}


def parse_amount(amount: str | float, unit: Unit) -> float:
    """Returns an amount such as "512MB". A `ValueError`'s text completes "should be"."""
    text = " ".join(str(amount).lower().split())
    if unit is Unit.MS:
        try:
            scale = 1000 if text.endswith("s") and not text.endswith("ms") else 1
            if 0 < (ms := scale * float(re.sub("m?s$", "", text))) < math.inf:
                return ms
        except ValueError:
            pass
    elif match := _AMOUNT.fullmatch(re.sub(r" ?(/|per |a ) ?frame$", "", text)):
        number, suffix = float(re.sub("[,_ ]", "", match[1])), match[2]
        if suffix in _SCALES[unit] and (value := round(number * _SCALES[unit][suffix], 6)) < 2**64:
            return int(value) if value.is_integer() else value
        if unit is Unit.BYTES and f"{suffix}b" in _SCALES[unit] and len(suffix) == 1:
            letter = suffix.upper()
            raise ValueError(f"in {letter}B (powers of 1,000) or {letter}iB (powers of 1,024)")
    raise ValueError(_EXAMPLES[unit])
