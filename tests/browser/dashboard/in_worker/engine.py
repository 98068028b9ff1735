"""Runs in the engine's worker: what the tests ask of the engine that no message tells."""

import gc
import sys

import js

from pyengine import ComputePass, Scene
from pyengine.scenes import find_scene

engine = js.service.engine


def frame_number():
    """Of the next frame. Reports lag behind it by a batch."""
    return engine.checkpoint().frames


def work_revision():
    return engine.checkpoint().revision


def scene_name():
    return engine.checkpoint().scene


def pass_names():
    return [info.name for info in engine.running.plan.passes]


def control_value(name):
    return engine.running.scene.values[name]


def gpu_frame_time_ms():
    return engine.gpu_frame_time_ms


def is_halted():
    return engine.halted


def is_imported(module):
    return module in sys.modules


async def precompile(name):
    await engine.precompile(find_scene(name))


def run_demo(name):
    """Under its class's name, unlike one that the picker loads."""
    engine.load_scene(find_scene(name))
    engine.paused = False


def run_empty_passes(*names):
    class Empty(Scene):
        def build(self):
            return [ComputePass(name, []) for name in names]

    engine.load_scene(Empty)
    engine.paused = False


def break_scene():
    engine.running.scene.update = lambda time_s: 1 / 0


def count_objects():
    gc.collect()
    return len(gc.get_objects())
