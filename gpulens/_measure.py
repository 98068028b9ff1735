"""`measure`."""

from typing import TYPE_CHECKING, Self

from playwright import async_api, sync_api

from gpulens._arguments import required
from gpulens._browser.tunnel import run_sync
from gpulens._capture import Capture
from gpulens._errors import InputError
from gpulens._tasks.measure import Block


class Measured(Capture):
    """A context manager that is a `Capture` once its block has ended."""

    _tab: sync_api.Page | async_api.Page
    _samples: bool
    _block: Block

    def __init__(self, page: sync_api.Page | async_api.Page, sample: bool) -> None:
        vars(self).update(_tab=page, _samples=sample)

    def __enter__(self) -> Self:
        if isinstance(self._tab, async_api.Page):
            raise InputError("This page is of Playwright's async API. Write `async with`.")
        return run_sync(self._begin())

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        run_sync(self._end(error))

    async def __aenter__(self) -> Self:
        if isinstance(self._tab, sync_api.Page):
            raise InputError(
                "This page is of Playwright's sync API. Write `with`, not `async with`."
            )
        return await self._begin()

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        await self._end(error)

    def __repr__(self) -> str:
        return super().__repr__() if "_recorder" in vars(self) else "<gpulens.measure: no frames>"

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            when = (
                "" if "_recorder" in vars(self) else " until its block has timed the page and ended"
            )
            raise AttributeError(f"The result of `measure` has no attribute '{name}'{when}.")

    async def _begin(self) -> Self:
        if "_block" in vars(self):
            raise InputError("This one has been used. Call `measure(page)` again for each block.")
        vars(self).update(_block=Block(self._tab, sample=self._samples))
        await self._block.begin()
        return self

    async def _end(self, error: BaseException | None) -> None:
        await self._block.end()
        if self._block.recorder.streams:
            Capture.__init__(self, self._block.recorder, self._block.notes)
        # The block's own exception is likelier to be the cause.
        if error is None:
            self._block.check()


def measure(page: sync_api.Page | async_api.Page, *, sample: bool = False) -> Measured:
    """Time what a Playwright page submits inside a `with` or `async with` block.

    The page must make its device inside this block, or inside an earlier or outer one. With
    `sample`, the capture also gets the browser's lane, and samples for `cpu`.
    """
    if not isinstance(page, sync_api.Page | async_api.Page):
        raise InputError(
            f"`page` is a {type(page).__name__}. Give a Playwright page, or use `record` for a URL."
        )
    return Measured(page, required("sample", sample, bool))
