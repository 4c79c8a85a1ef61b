"""What runs beside the server.

Each companion is entered once the database is open, before any worker starts. They are left in
reverse order, after the last worker has stopped. The terminal may be gone by then: log, and do
not print. A process that one starts with `multiprocessing` calls `server.stop_with_parent`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager

COMPANIONS: tuple[Callable[[], AbstractContextManager[object]], ...] = ()
