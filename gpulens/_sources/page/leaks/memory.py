"""A tab's memory as it is now, for a task that asks about it between frames."""

from gpulens._browser.devtools import Link
from gpulens._sources.page.injector import Injector
from gpulens._sources.page.leaks.looks import Looks
from pyengine.probe.allocations import PageMemory


class LiveMemory:
    """Reads the ledger that the probes' messages fill. Call its methods without the link's lock."""

    def __init__(self, memory: PageMemory, injector: Injector, link: Link) -> None:
        self._memory = memory
        self._injector = injector
        self._link = link

    def stacks(self) -> dict[tuple[str, str], str]:
        """Returns, by label and type, a stack that made some of those objects."""
        with self._link.lock:
            return self._memory.ledger.stacks()

    def bytes_by_type(self) -> dict[str, int]:
        """Returns the live bytes of each type of object that has a size."""
        with self._link.lock:
            return self._memory.ledger.bytes_by_type()

    def frames(self, since: dict[object, int] | None = None) -> dict[object, int]:
        """Returns how many frames each device has ended, in all or `since` an earlier answer."""
        with self._link.lock:
            return {each: each.frames - (since or {}).get(each, 0) for each in self._memory.devices}

    def start_looks(self) -> Looks:
        """Begins to watch what the page keeps."""
        return Looks(self._injector, self._link)
