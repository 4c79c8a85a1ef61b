"""Where a command writes its --out."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from therapy.cli.errors import BadInput


@contextmanager
def replacing(name: str, *, example: str) -> Iterator[IO[bytes]]:
    """A file that takes `name` only once it is whole. Only its owner can read it."""
    try:
        path = Path(os.path.realpath(name))
        if name.endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
            raise BadInput(f"cannot write {name}: --out must name a file, such as {example}")
        if path.exists() and not os.access(path, os.W_OK):
            raise BadInput(f"cannot write {name}: the file is read-only")
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".deftdeck-")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {name}: {error.strerror}") from error
