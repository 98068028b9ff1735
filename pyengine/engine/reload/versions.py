"""Replaces a running scene with a new version only if that one works."""

import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from pyengine.engine.parameters import ParameterError
from pyengine.engine.reload.trial import later_shader_error, try_scene
from pyengine.engine.scene import Scene
from pyengine.engine.service_engine import ServiceEngine
from pyengine.engine.switch import Fetch
from pyengine.protocol import LoadScene, Problem, ProblemCause, encode_message
from pyengine.usercode.blame import UserCodeError, describe
from pyengine.usercode.folder import UserFolder
from pyengine.usercode.packages import Packages

_STILL_RUNNING = "The last good scene keeps running. Save a fix to go on."
_WENT_BACK = "The last good scene is running again. Save a fix to go on."
_RUNS_WITHOUT = "The scene runs without what does not fit."
_NOT_RUNNING = "Save a fix to go on."


class Versions:
    """The running version of a user's scene, and the version before it to fall back on."""

    def __init__(
        self, engine: ServiceEngine, fetch: Fetch, watch: Callable[[bool, str], object]
    ) -> None:
        self._engine = engine
        self._fetch = fetch
        self._watch = watch
        self._packages = Packages()
        self._running: LoadScene | None = None
        self._folder: UserFolder | None = None
        #: The version to go back to, should the running one fail after its first frame.
        self._previous: LoadScene | None = None

    @property
    def is_running(self) -> bool:
        """Whether a user's scene, and not a demo, is loaded."""
        return self._running is not None

    async def load(self, command: LoadScene) -> Problem | None:
        """Tries a new version, and runs it if it works. Returns the problem, if any."""
        before = None if self._engine.halted else self._running
        takes_parameters = self._engine.checkpoint().scene != command.name
        if problem := await self._replace(command):
            return problem
        self._previous = before if before and before.name == command.name else None
        running = self._engine.running
        if takes_parameters and running and running.unfit:
            return Problem(ProblemCause.BAD_INPUT, "\n".join([*running.unfit, _RUNS_WITHOUT]))
        return None

    async def recover(self, problem: Problem) -> Problem:
        """The running version has halted. Find the line, and go back to the one before if any."""
        message, _, way_on = problem.message.rpartition("\n")
        detail, running = problem.detail, self._engine.running
        files = self._running.files if self._running else None
        if running and files and (error := await later_shader_error(running, files.texts)):
            message, detail = str(error), error.detail
        previous, self._previous = self._previous, None
        if previous and await self._replace(previous) is None:
            return Problem(problem.cause, f"{message}\n{_WENT_BACK}", detail, of_file=True)
        return Problem(problem.cause, f"{message}\n{way_on}", detail)

    @property
    def command(self) -> LoadScene | None:
        """The command that loaded the running version."""
        return self._running

    def watch_running(self) -> None:
        """Tells the page whether to watch for a hang, and which version to go back to."""
        self._watch(self.is_running, _as_text(self._previous))

    def close(self) -> None:
        """Removes the user's files and modules, once a demo scene has taken over."""
        if self._folder:
            self._folder.remove()
        self._running = self._previous = self._folder = None
        self.watch_running()

    async def _replace(self, command: LoadScene) -> Problem | None:
        files, folder, scene = command.files, None, None
        assert files
        try:
            self._watch(False, "")
            for archive in files.archives:
                await self._fetch(archive)
            if "numpy" in files.archives:
                # Now, since on a slow machine it takes long enough to look like a hang.
                importlib.import_module("numpy")
            await self._packages.install(files.wheels)
            self._watch(True, _as_text(self._last_good()))
            folder = UserFolder(files.main, {name: t.encode() for name, t in files.texts.items()})
            if self._folder:
                self._folder.leave()
            folder.enter()
            scene = _scene_in(folder.import_main("gpulens_scene"))
            prepare = functools.partial(
                try_scene, scene, files.texts, command.parameters, skip_unfit=command.skip_unfit
            )
            await self._engine.swap(command.name, prepare)
        except (Exception, SystemExit) as error:
            problem = self._problem(error, command.name, scene)
            if folder:
                folder.remove()
                if self._folder:
                    self._folder.enter()
            return problem
        if self._folder:
            self._folder.remove()
        self._running, self._folder = command, folder
        return None

    def _last_good(self) -> LoadScene | None:
        return self._engine.demo_command or (None if self._engine.halted else self._running)

    def _problem(self, error: BaseException, name: str, scene: type | None) -> Problem:
        if isinstance(error, ParameterError):
            return Problem(ProblemCause.BAD_INPUT, str(error), of_file=True)
        message, detail = describe(error, f"{name}: ", scene)
        way_on = _STILL_RUNNING if self._last_good() else _NOT_RUNNING
        return Problem(ProblemCause.SCENE_ERROR, f"{message}\n{way_on}", detail, of_file=True)


def _scene_in(module: ModuleType) -> type[Scene]:
    classes = (value for value in vars(module).values() if isinstance(value, type))
    defined = {c for c in classes if issubclass(c, Scene) and c.__module__ == module.__name__}
    scenes = [scene for scene in defined if not defined.intersection(scene.__subclasses__())]
    if len(scenes) != 1:
        file = Path(module.__file__ or "").name
        found = " and ".join(sorted(scene.__name__ for scene in scenes)) or "none"
        raise UserCodeError(f"{file} must define one subclass of pyengine.Scene, but has {found}.")
    return scenes[0]


def _as_text(command: LoadScene | None) -> str:
    return encode_message(command) if command else ""
