"""The list beside the backups of who has been erased, which a restore reads. It has no names."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from therapy import files

NAME = "erased-children.txt"
_HEADING = "Keep this file with the backups. A restore leaves out the children with these ids."
_ENTRY = re.compile(rb"([0-9a-f-]{36}) (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)Z")


def read(folder: Path) -> dict[UUID, datetime]:
    try:
        content = (folder / NAME).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    listed = {}
    for child, moment in _ENTRY.findall(content.replace(b"\0", b"")):  # Notepad may save UTF-16
        with suppress(ValueError):
            listed[UUID(child.decode())] = datetime.fromisoformat(f"{moment.decode()}Z")
    return listed


def add(folder: Path, erasures: Mapping[UUID, datetime]) -> None:
    """An entry is never removed or changed: a restored trail may not know of it."""
    listed = read(folder)
    if erasures.keys() - listed.keys():
        entries = sorted(
            (at.astimezone(UTC), child) for child, at in {**erasures, **listed}.items()
        )
        lines = [_HEADING, *(f"{child} {at:%Y-%m-%dT%H:%M:%SZ}" for at, child in entries)]
        files.write_whole(folder / NAME, (f"{line}\n".encode() for line in lines))
