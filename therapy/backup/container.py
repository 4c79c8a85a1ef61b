"""The backup file: lines of JSON in gzip, sealed with a checksum, and perhaps encrypted.

The seal is a last gzip member that holds the SHA-256 of every byte before it. So `zcat` reads the
whole file, and no byte can change unnoticed, which gzip's own check does not promise.
"""

import hashlib
import json
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from therapy.backup import age, recovery
from therapy.backup.errors import BackupError, Damaged, NewerRelease, WrongPassphrase

VERSION = 1
# Every version starts this way and is sealed this way, so an old release can tell a new one.
_OPENING = b'{"format":"deftdeck-backup",'
_GZIP, _PIECE = 16 + zlib.MAX_WBITS, 256 * 1024
_to_json = json.JSONEncoder(separators=(",", ":")).encode


def pack(header: dict[str, Any], records: Iterable[Any], passphrase: str = "") -> Iterator[bytes]:
    sealed = _sealed(_compressed(header, records))
    return age.encrypt(sealed, passphrase) if passphrase else sealed


class Backup:
    """An open backup. Making one reads the whole file, and refuses it unless it is intact."""

    def __init__(self, file: IO[bytes], ask_passphrase: Callable[[], str]) -> None:
        self._file = file
        encrypted = file.read(len(age.MAGIC)) == age.MAGIC
        # As printed, if that is what opened it.
        self.recovery_key = ""
        self._decrypted = self._unlock(ask_passphrase()) if encrypted else None
        self._check_opening()
        for _piece in _unsealed(self._pieces()):
            pass
        self.header: dict[str, Any] = next(self._lines())
        if self.header.get("version") != VERSION:
            raise NewerRelease("the backup")

    def records(self) -> Iterator[Any]:
        lines = self._lines()
        next(lines)
        return lines

    def _unlock(self, typed: str) -> age.Decrypted:
        if key := recovery.as_printed(typed):
            with suppress(WrongPassphrase):  # it may be a passphrase of the same length
                decrypted = age.Decrypted(self._file, key)
                self.recovery_key = key
                return decrypted
        return age.Decrypted(self._file, typed)

    def _pieces(self) -> Iterator[bytes]:
        if self._decrypted:
            return iter(self._decrypted)
        self._file.seek(0)
        return iter(lambda: self._file.read(_PIECE), b"")

    def _check_opening(self) -> None:
        first = next(self._pieces(), b"")
        if first.startswith(b"\x1f\x8b"):
            try:
                opening = zlib.decompressobj(_GZIP).decompress(first, len(_OPENING))
            except zlib.error:
                raise Damaged from None
            if _OPENING.startswith(opening):
                return
        raise BackupError("the file is not a Deftdeck backup, or its start is damaged")

    def _lines(self) -> Iterator[Any]:
        inflater, unfinished = zlib.decompressobj(_GZIP), bytearray()
        try:
            for piece in _unsealed(self._pieces()):
                while text := inflater.decompress(piece, _PIECE):
                    piece = inflater.unconsumed_tail
                    whole, newline, rest = text.rpartition(b"\n")
                    if newline:
                        yield from map(json.loads, (unfinished + whole).split(b"\n"))
                        unfinished.clear()
                    unfinished += rest
        except (zlib.error, ValueError):
            raise Damaged from None
        if unfinished or not inflater.eof:
            raise Damaged


def _compressed(header: dict[str, Any], records: Iterable[Any]) -> Iterator[bytes]:
    deflater = zlib.compressobj(4, wbits=_GZIP)
    first = {"format": "deftdeck-backup", "version": VERSION, **header}
    yield deflater.compress(f"{_to_json(first)}\n".encode())
    for record in records:
        if piece := deflater.compress(f"{_to_json(record)}\n".encode()):
            yield piece
    yield deflater.flush()


def _sealed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
        yield piece
    yield _seal(digest.hexdigest())


def _unsealed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    digest, tail = hashlib.sha256(), b""
    size = len(_seal(digest.hexdigest()))
    for piece in pieces:
        tail += piece
        body, tail = tail[:-size], tail[-size:]
        digest.update(body)
        yield body
    if tail != _seal(digest.hexdigest()):
        raise Damaged


def _seal(checksum: str) -> bytes:
    """One uncompressed gzip block, laid out here so that its bytes never depend on zlib's."""
    line = b'{"sha256":"%b"}\n' % checksum.encode()
    start = b"\x1f\x8b\x08\0\0\0\0\0\0\xff\x01" + struct.pack("<HH", len(line), len(line) ^ 0xFFFF)
    return start + line + struct.pack("<II", zlib.crc32(line), len(line))
