"""Finds the draws that a user means by the text of `--draw`."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence

from pyengine.replay.executor import OptionError
from pyengine.replay.naming.facts import Facts

_MOST_LISTED = 12

#: A draw's exact names, surest first. The second argument is its place in its pass.
_NAMES: Sequence[Callable[[Facts, int], Iterable[str]]] = (
    lambda each, _: each.ids,
    lambda each, at: (each.name, each.object, f"{each.word} {at}"),
    lambda each, _: (each.stem,),
    lambda each, _: (each.labelled, each.pipeline, each.owner.name),
    lambda each, _: (each.owner.material, *each.owner.parents),
)

#: Draws, each as its pass and its place there.
Chosen = list[tuple[int, int]]


def choose_draws(passes: Mapping[int, Sequence[Facts]], text: str) -> Chosen:
    """Returns the draws with this id or name, or of the one object with it in its name.

    Raises `OptionError`, with the names to choose from.
    """
    draws = {(index, at): each for index, facts in passes.items() for at, each in enumerate(facts)}
    for names in _NAMES:
        if text and (found := [key for key, each in draws.items() if text in names(each, key[1])]):
            return found
    if found := _in_group(draws, text):
        return found
    part = text.strip().casefold()
    for matches in (str.__eq__, str.__contains__):
        found = [
            key
            for key, each in draws.items()
            if any(matches(name.casefold(), part) for name in (each.object, each.stem) if name)
        ]
        if len({draws[key].stem for key in found}) == 1:
            return found
    if found and part:
        listed = _listed(draws[key] for key in found)
        raise OptionError(f"'{text}' is part of several names. Choose from: {listed}.")
    stems = {each.stem or each.name: each for each in draws.values()}
    close = difflib.get_close_matches(text, list(stems), _MOST_LISTED)
    listed = _listed(stems[stem] for stem in (*close, *stems))
    raise OptionError(f"No draw or dispatch is called '{text}'. Choose from: {listed}.")


def _in_group(draws: Mapping[tuple[int, int], Facts], text: str) -> Chosen:
    """Returns the draws of the group that `text` names.

    A group's name goes on from that of its object or its first draw, whatever it says then.
    """
    stems = [each.stem for each in draws.values() if text.startswith(f"{each.stem} (")]
    firsts = {
        (index, each.pipeline_key)
        for (index, _), each in draws.items()
        if text.startswith((f"{each.name} and ", f"{each.labelled} and "))
    }
    if firsts:
        return [key for key, each in draws.items() if (key[0], each.pipeline_key) in firsts]
    longest = max(stems, key=len, default=None)
    return [key for key, each in draws.items() if longest and each.stem == longest]


def _listed(facts: Iterable[Facts]) -> str:
    names = list(dict.fromkeys(each.stem or each.name for each in facts))
    more = f", and {len(names) - _MOST_LISTED:,} more" if names[_MOST_LISTED:] else ""
    return ", ".join(names[:_MOST_LISTED]) + more
