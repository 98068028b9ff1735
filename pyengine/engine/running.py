"""One scene while it runs: its objects' lifetimes, its control values and its current plan."""

import functools
from collections.abc import Mapping
from dataclasses import astuple

from pyengine.engine.needs import check_needs
from pyengine.engine.parameters import ParameterError, control_values
from pyengine.engine.plan import Plan
from pyengine.engine.scene import Scene
from pyengine.gpu.bridge import Js
from pyengine.gpu.device import Device
from pyengine.gpu.numbers import plain
from pyengine.gpu.texture import Screen
from pyengine.protocol import Control

_FRAME_S = 1 / 60
_PLANS_KEPT = 8


class RunningScene:
    """A scene that has been set up and built on a device."""

    def __init__(
        self,
        scene_class: type[Scene],
        device: Device,
        screen: Screen,
        parameters: Mapping[str, str | float],
        kept: Mapping[str, str | float] | None = None,
    ) -> None:
        """`kept` is an earlier version's values. Those that no longer fit a control are dropped."""
        check_needs(scene_class, device)
        self.device = device
        self.scene = scene_class(device, screen)
        self.controls = tuple(Control(*plain(astuple(c))) for c in self.scene.controls())
        self.scene.values = control_values(self.controls, parameters)
        #: Why each of those was dropped.
        self.unfit: list[str] = []
        for name, value in (kept or {}).items():
            try:
                self.set_control(name, value)
            except ParameterError as error:
                self.unfit.append(str(error))
        self._frames = 0
        self._built_objects: list[Js] = []
        self._plan_for = functools.lru_cache(_PLANS_KEPT)(
            functools.partial(Plan, topology=device.topology)
        )
        try:
            self.scene.setup()
            self._build()
        except BaseException:
            self.destroy()
            raise

    @property
    def changed_values(self) -> dict[str, float]:
        """The values that differ from their defaults. The others follow edits of the file."""
        values = self.scene.values
        return {c.name: values[c.name] for c in self.controls if values[c.name] != c.default}

    def set_control(self, name: str, value: str | float) -> None:
        """Checks and sets a control's value. The scene is rebuilt before its next frame."""
        self.scene.values = control_values(self.controls, {**self.scene.values, name: value})
        self.invalidate()

    def invalidate(self) -> None:
        """Build again before the next frame, so that a burst of changes costs one build."""
        self._stale = True

    def next_plan(self) -> Plan:
        """Advance the scene by a frame. The result stays available as `plan`."""
        if self._stale:
            self._build()
        work = self.scene.update(self._frames * _FRAME_S)
        self._frames += 1
        self.plan = self._built if work is None else self._plan_for(tuple(work))
        return self.plan

    def destroy(self) -> None:
        """Destroys every buffer and texture that the scene made."""
        _release(self.device.resources)

    def _build(self) -> None:
        before = {id(resource): resource for resource in self.device.resources}

        def made() -> list[Js]:
            return [each for each in self.device.resources if id(each) not in before]

        try:
            built = Plan(self.scene.build(), self.device.topology)
        except BaseException:
            _release(made())
            raise
        old, self._built_objects = self._built_objects, made()
        _release(old)
        self._plan_for.cache_clear()
        self.plan = self._built = built
        self._stale = False


def _release(objects: list[Js]) -> None:
    for resource in objects:
        resource.destroy()
