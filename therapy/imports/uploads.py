"""Keeps a file's rows between the steps of an import.

They are in the database, so that any server can take the next step. They are encrypted with a key
that only the open page holds, or the job that checks a large file. So no backup gives away a
school's list, and erasing a child, which clears the jobs, need not look here.
"""

import json
import os
import zlib
from datetime import timedelta
from typing import Any
from uuid import UUID

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.imports.models import Upload
from therapy.imports.problems import BadFile, Problem
from therapy.imports.reading import Row, Table

_KEPT_FOR = timedelta(hours=2)

_MOST_FOR_ONE_USER = 5
_NONCE = 12
_UNREAD = b"\0"


class AlreadyImported(Exception):
    """Import was tapped twice, or the page was sent again."""


def keep(file: Table | bytes, *, user: User, kind: str) -> str:
    """Returns the ticket that fetches it. Bytes are for a job that has yet to read them."""
    plain = _UNREAD + file if isinstance(file, bytes) else json.dumps(_plain(file)).encode()
    packed = zlib.compress(plain, 1)
    key, nonce = AESGCM.generate_key(256), os.urandom(_NONCE)
    content = nonce + AESGCM(key).encrypt(nonce, packed, kind.encode())
    upload = Upload.objects.create(user=user, content=content)
    earlier = Upload.objects.filter(user=user).order_by("-at").values_list("pk", flat=True)
    Upload.objects.filter(pk__in=list(earlier[_MOST_FOR_ONE_USER:])).delete()
    return f"{upload.pk}.{key.hex()}"


def fetch(ticket: str, *, user: User, kind: str) -> Table | bytes:
    try:
        content = bytes(_named(ticket, user).get().content)
        if not content:
            raise AlreadyImported
        cipher = AESGCM(bytes.fromhex(ticket.partition(".")[2]))
        packed = cipher.decrypt(content[:_NONCE], content[_NONCE:], kind.encode())
        plain = zlib.decompress(packed)
        return plain[1:] if plain.startswith(_UNREAD) else _table(json.loads(plain))
    except (Upload.DoesNotExist, InvalidTag, ValueError, TypeError) as error:
        raise BadFile(_("That preview has expired. Choose the file again.")) from error


def _plain(table: Table) -> dict[str, Any]:
    parts = {
        name: part for name, part in vars(table).items() if name not in ("answers", "left_out")
    }
    return parts | {
        "problems": [*map(vars, table.problems)],
        "others": [*map(_plain, table.others)],
    }


def _table(parts: dict[str, Any]) -> Table:
    table = Table(**parts)
    table.rows, table.above = ([Row(*row) for row in parts[name]] for name in ("rows", "above"))
    table.skipped = [(row, reason) for row, reason in table.skipped]
    table.problems = [Problem(**each) for each in parts["problems"]]
    table.others = [*map(_table, parts["others"])]
    return table


def mark_imported(ticket: str, *, user: User) -> None:
    _named(ticket, user).update(content=b"")


def forget_old_uploads() -> None:
    old = Upload.objects.filter(at__lt=timezone.now() - _KEPT_FOR)
    for key in [*old.values_list("pk", flat=True)]:
        old.filter(pk=key).delete()


def forget(ticket: str, *, user: User) -> None:
    _named(ticket, user).delete()


def _named(ticket: str, user: User) -> QuerySet[Upload]:
    name = UUID(ticket.partition(".")[0])
    return Upload.objects.filter(pk=name, user=user, at__gte=timezone.now() - _KEPT_FOR)
