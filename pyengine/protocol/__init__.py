"""Every message between a source (the engine or the probe) and whoever watches it.

A message travels as JSON text: `{"kind": "SetTiming", "enabled": true}`. `kind` is the class name
and the other keys are its fields. `Frames` carries a block, as `capture.block` describes.
"""

# ruff: noqa: F403
from pyengine.protocol.commands import *
from pyengine.protocol.message import *
from pyengine.protocol.replay import *
from pyengine.protocol.reports import *
from pyengine.protocol.text import *
