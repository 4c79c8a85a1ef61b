"""What runs beside the server.

Each companion is entered once the database is open, before any worker starts. They are left in
reverse order, after the last worker has stopped. The terminal may be gone by then: log, and do
not print. A process that one starts must end by itself if the server is killed.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from therapy.cli import job_worker


@contextmanager
def _backup_at_shutdown() -> Iterator[None]:
    from therapy.backup import timing

    yield
    timing.back_up_at_shutdown()


# The backup is first, so that it is made after everything else has stopped writing.
COMPANIONS: tuple[Callable[[], AbstractContextManager[object]], ...] = (
    _backup_at_shutdown,
    job_worker.kept_running,
)
