"""Writes cheap WGSL that needs every scalar that it is given, whatever a compiler knows of them.

A plain sum would not do: `t + s` is 1 where `s` is `1 - t`, and a product is 0 where one factor is.
So inputs are weighed by numbers that no compiler can know, at one multiply-add each.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pyengine.shader.access import NIL

_FLOATS, _INTEGERS = "gpulens_floats", "gpulens_integers"
DECLARATIONS = (
    f"var<private> {NIL}: u32; var<private> {_FLOATS}: vec4<f32>; "
    f"var<private> {_INTEGERS}: vec4<u32>;"
)
#: Compilers limit the depth of an expression.
_MOST_TERMS = 12


def setting_up(zero: str) -> str:
    """Returns the statements that start a variant. `zero` is a `u32` that is 0 when it runs."""
    # After the multiplication a compiler knows none of the bits, even if `zero` is a shift.
    return (
        f"{NIL} = ({zero}) * 2654435761u; {_INTEGERS} = {NIL} + vec4<u32>(1, 3, 5, 7); "
        f"{_FLOATS} = bitcast<f32>({NIL}) + vec4<f32>(0.5, 0.53, 0.56, 0.59);"
    )


class Term(NamedTuple):
    """A WGSL expression with a scalar value."""

    text: str
    #: Its type, such as "f32".
    scalar: str


class Mixer:
    """Makes the expressions of one edit. `statements` have to be put before them."""

    def __init__(self, number: int) -> None:
        self.statements: list[str] = []
        self._number, self._count = number, 0

    def new_name(self) -> str:
        """Returns a WGSL name that no other edit uses."""
        self._count += 1
        return f"gpulens_{self._number}_{self._count}"

    def shared(self, terms: Sequence[Term], scalar: str, lane: int = 0) -> Term:
        """Returns one named value that needs all of `terms`, to use in place of them."""
        name, scalar = self.new_name(), _working(scalar)
        text = self._weighed(terms, scalar, lane)
        self.statements.append(f"let {name} = {text};")
        return Term(name, scalar)

    def mix(
        self, terms: Sequence[Term], scalar: str, lane: int = 0, *, opaque: bool = False
    ) -> str:
        """Returns an expression that needs all of `terms`, and equals none of them.

        Lanes differ, or a GPU would do later work on one of them only. An `opaque` result is no
        constant even if every term is 0, so the work that follows cannot be folded away.
        """
        working = _working(scalar)
        weight = unknown(working, lane)
        if terms[1:]:
            text = self._weighed([weight, *terms] if opaque else terms, working, lane)
        else:
            self._count += 1
            salt = (self._number + self._count) % 199
            factor = f"0.{501 + 2 * salt}" if working[0] == "f" else str(3 + 2 * salt)
            first = _converted(terms[0] if terms else weight, working)
            text = f"{first} * {factor} + {weight.text}"
        return f"(bitcast<u32>({text}) != {NIL})" if scalar == "bool" else f"({text})"

    def _weighed(self, terms: Sequence[Term], scalar: str, lane: int) -> str:
        text, weight = _converted(terms[0], scalar), unknown(scalar, lane).text
        for count, term in enumerate(terms[1:], 1):
            text = f"({text} * {weight} + {_converted(term, scalar)})"
            if count % _MOST_TERMS == 0:
                text = self.shared([Term(text, scalar)], scalar).text
        return text


def unknown(scalar: str, lane: int = 0) -> Term:
    """Returns a number that no compiler can know."""
    weights, own = (_FLOATS, "f32") if scalar[0] == "f" else (_INTEGERS, "u32")
    return Term(_converted(Term(f"{weights}.{'xyzw'[lane % 4]}", own), scalar), scalar)


def bits(term: Term) -> str:
    """Returns a `u32` expression that depends on the whole of the term."""
    return _converted(term, "u32")


def _working(scalar: str) -> str:
    return "f32" if scalar == "bool" else scalar


def _converted(term: Term, scalar: str) -> str:
    if term.scalar == scalar:
        return term.text
    if term.scalar[0] == "f" and scalar[0] != "f":
        # A compiler may know that a fraction rounds to 0.
        return f"bitcast<{scalar}>({_converted(term, 'f32')})"
    return f"{scalar}({term.text})"
