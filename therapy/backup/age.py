"""Passphrase encryption in the age format, version 1 (age-encryption.org/v1).

The age libraries for Python take a passphrase only with the whole file in memory. This lays out
the same format in chunks; every primitive is `cryptography`'s, and the tests compare both ways.
"""

import base64
import hmac
import os
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from therapy.backup.errors import BackupError, Damaged, WrongPassphrase

MAGIC = b"age-encryption.org/v1\n"
WORK_FACTOR = 18  # age's own: 256 MB of memory, for about a second
_MOST_WORK = 22
_CHUNK, _TAG = 64 * 1024, 16
_HEADER = re.compile(
    rb"(?P<signed>age-encryption\.org/v1\n-> scrypt (?P<salt>B{22}) (?P<work>[1-9]\d?)\n"
    rb"(?P<key>B{43})\n---) (?P<mac>B{43})\n".replace(b"B", b"[A-Za-z0-9+/]")
)


def encrypt(plain: Iterable[bytes], passphrase: str) -> Iterator[bytes]:
    file_key, salt, nonce = os.urandom(16), os.urandom(16), os.urandom(16)
    wrapped = _wrapper(passphrase, salt, WORK_FACTOR).encrypt(bytes(12), file_key, None)
    signed = b"%b-> scrypt %b %d\n%b\n---" % (MAGIC, _encode(salt), WORK_FACTOR, _encode(wrapped))
    yield b"%b %b\n%b" % (signed, _mac(file_key, signed), nonce)

    cipher, numbers = ChaCha20Poly1305(_derive(file_key, nonce, b"payload")), count()
    waiting = bytearray()
    for piece in plain:
        waiting += piece
        while len(waiting) > _CHUNK:  # the last chunk may be full, but never empty
            yield cipher.encrypt(_nonce(next(numbers), last=False), waiting[:_CHUNK], None)
            del waiting[:_CHUNK]
    yield cipher.encrypt(_nonce(next(numbers), last=True), waiting, None)


class Decrypted:
    """A file's plain text, which can be read more than once for one trial of the passphrase."""

    def __init__(self, file: IO[bytes], passphrase: str) -> None:
        file.seek(0)
        header = _HEADER.match(file.read(256))
        if not header or int(header["work"]) > _MOST_WORK:
            raise BackupError("the backup is damaged, or was encrypted with no passphrase")
        wrapper = _wrapper(passphrase, _decode(header["salt"]), int(header["work"]))
        try:
            file_key = wrapper.decrypt(bytes(12), _decode(header["key"]), None)
        except InvalidTag:
            raise WrongPassphrase from None
        if not hmac.compare_digest(header["mac"], _mac(file_key, header["signed"])):
            raise Damaged
        file.seek(header.end())
        self._cipher = ChaCha20Poly1305(_derive(file_key, file.read(16), b"payload"))
        self._file, self._start = file, file.tell()

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(self._start)
        chunk = self._file.read(_CHUNK + _TAG)
        for number in count():
            following = self._file.read(_CHUNK + _TAG)
            try:
                yield self._cipher.decrypt(_nonce(number, last=not following), chunk, None)
            except InvalidTag:
                raise Damaged from None
            if not (chunk := following):
                return


def _wrapper(passphrase: str, salt: bytes, work: int) -> ChaCha20Poly1305:
    scrypt = Scrypt(b"age-encryption.org/v1/scrypt" + salt, length=32, n=2**work, r=8, p=1)
    try:
        return ChaCha20Poly1305(scrypt.derive(passphrase.encode(errors="surrogateescape")))
    except MemoryError:
        raise BackupError(f"a passphrase needs {2**work // 1024} MB of free memory") from None


def _derive(file_key: bytes, salt: bytes | None, purpose: bytes) -> bytes:
    return HKDF(SHA256(), length=32, salt=salt, info=purpose).derive(file_key)


def _mac(file_key: bytes, signed: bytes) -> bytes:
    return _encode(hmac.digest(_derive(file_key, None, b"header"), signed, "sha256"))


def _nonce(number: int, *, last: bool) -> bytes:
    return number.to_bytes(11) + bytes([last])


def _encode(raw: bytes) -> bytes:
    return base64.b64encode(raw).rstrip(b"=")


def _decode(text: bytes) -> bytes:
    return base64.b64decode(text + b"==")
