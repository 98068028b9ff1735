"""What has gone wrong, and which of it the banner shows."""

from pyengine.protocol import Problem, ProblemCause

_WITHOUT_GPU = (ProblemCause.NO_WEBGPU, ProblemCause.NO_ADAPTER)
_CURED_BY_NEW_WORK = (ProblemCause.SCENE_ERROR, ProblemCause.BAD_INPUT)


class Problems:
    """The current problems. A passing one covers a lasting one, which shows again after it."""

    def __init__(self) -> None:
        #: Why the source will never draw again: it has no GPU, or its page was closed.
        self.final: Problem | None = None
        #: Why the scene's file, as last saved, is not what runs.
        self.of_file: Problem | None = None
        self._passing: Problem | None = None
        self._dismissed: list[Problem] = []

    @property
    def shown(self) -> Problem | None:
        """The problem for the banner, or None if there is none that has not been dismissed."""
        waiting = (self._passing, self.of_file, self.final)
        return next((each for each in waiting if each and each not in self._dismissed), None)

    @property
    def hung(self) -> bool:
        """Whether the engine has stopped answering."""
        return self._passing is not None and self._passing.cause is ProblemCause.HUNG

    @property
    def without_gpu(self) -> bool:
        """Whether the browser has no WebGPU, or gave no adapter."""
        return self.final is not None and self.final.cause in _WITHOUT_GPU

    def add(self, problem: Problem) -> None:
        """Keeps a problem as the final, the file's or the passing one, by its cause."""
        self._dismissed = [each for each in self._dismissed if each != problem]
        if problem.cause in (*_WITHOUT_GPU, ProblemCause.CLOSED):
            self.final, self._passing = problem, None
        elif problem.of_file:
            self.of_file, self._passing = problem, None
        else:
            self._passing = problem

    def forget_passing(self) -> None:
        """Drops the passing problem, and so uncovers any that lasts."""
        self._passing = None

    @property
    def key(self) -> str:
        """An id of the shown problem, so that a late click on Dismiss cannot dismiss the next."""
        return str(hash(self.shown.message)) if self.shown else ""

    def dismiss(self, key: str = "") -> None:
        """Hides the shown problem, unless `key` is that of another."""
        if key not in ("", self.key):
            return
        if self._passing:
            self._passing = None
        elif shown := self.shown:
            lasting = (self.of_file, self.final)
            self._dismissed = [each for each in (*self._dismissed, shown) if each in lasting]

    def work_changed(self, *, new_code: bool) -> None:
        """Drops the problems that a change of the scene's controls or code may have cured."""
        if self._passing and self._passing.cause in _CURED_BY_NEW_WORK:
            self._passing = None
        if new_code:
            self.of_file = None
