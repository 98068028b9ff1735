"""What a draw, or a group of draws, is to the user who wrote the page."""

from dataclasses import dataclass

from pyengine.capture.location import CodeLocation


@dataclass(frozen=True, slots=True)
class Identity:
    """The object behind some draws or dispatches. A field is None where the page does not tell."""

    #: It comes from names and places in the scene, so a rebuild or an edit elsewhere keeps it.
    id: str | None = None
    #: The user's name for it, or else its kind, parent and line. Several objects are listed.
    object: str | None = None
    material: str | None = None
    #: The line that added the object to its scene, or else the line of the draw.
    source: CodeLocation | None = None
    #: What `--draw` takes for it: the object's name if that is enough, or else the id.
    choice: str | None = None


#: Of what the page does not name, and of every draw in a result that version 0.1.0 saved.
UNKNOWN = Identity()
