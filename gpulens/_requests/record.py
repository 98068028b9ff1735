"""Checks the arguments of `record`, and records the target."""

from collections.abc import Mapping

from gpulens import _arguments
from gpulens._errors import InputError
from gpulens._listener import option
from gpulens._options import DEFAULT_FRAMES, SCENE_WARMUP_FRAMES
from gpulens._sources.target import PageTarget
from gpulens._tasks.captures import SaveRecording
from gpulens._tasks.record import Recorded, record_target
from gpulens._tasks.recording import Length
from gpulens._tasks.setup import prepare, refuse_for_scene


class RecordRequest:
    """The checked arguments of one recording."""

    def __init__(
        self,
        target: object,
        options: Mapping[str, object],
        *,
        frames: object,
        seconds: object,
        runs: object,
        run: object,
        warmup: object,
        sample: object,
    ) -> None:
        self.target, self.setup = prepare(target, options)
        frames = _arguments.count("frames", frames, least=1)
        runs = _arguments.count("runs", runs, least=1)
        warmup = _arguments.count("warmup", warmup, least=0)
        run = _arguments.optional("run", run, str)
        if frames is not None and seconds is not None:
            raise InputError(f"Give either {option('frames')} or {option('seconds')}, not both.")
        if runs is not None:
            complaint = f"cannot be given with {option('runs')}"
            _arguments.refuse({"frames": frames, "seconds": seconds}, complaint)
        seconds = _arguments.seconds(seconds)
        self._sample = _arguments.optional("sample", sample, bool)
        refuse_for_scene(self.target, {"runs": runs, "run": run, "sample": self._sample or None})
        if warmup is None:
            # A page may submit only once, and a warm-up would throw that away.
            warmup = 0 if isinstance(self.target, PageTarget) else SCENE_WARMUP_FRAMES
        open_ended = frames is None and seconds is None and runs is None
        frames = DEFAULT_FRAMES if open_ended else frames
        self._length = Length(frames, seconds, warmup, open_ended, runs=runs, run_name=run or "")

    def run(self, save: SaveRecording | None = None) -> Recorded:
        """Records the target. `save` gets the frames so far, however the recording ends."""
        return record_target(self.target, self.setup, self._length, save, sample=self._sample)
