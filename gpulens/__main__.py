"""The way in to the `gpulens` command."""

import gc
import sys

from gpulens._cli.exit_status import ExitStatus

# Modules and frames are many small objects that last. At Python's default of 700, looking through
# them for garbage takes a fifth of the start.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    """Runs the `gpulens` command."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        # Imported here, so that an early Ctrl-C prints no traceback.
        from gpulens._cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)


if __name__ == "__main__":
    main()
