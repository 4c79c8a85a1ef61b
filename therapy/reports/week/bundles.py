"""Many finished PDFs as one download."""

import re
from collections.abc import Iterable
from io import BytesIO
from itertools import count
from zipfile import ZipFile

from pypdf import PdfWriter

from therapy.reports.characters import printable

__all__ = ["combine", "zip_up"]

_LONGEST_NAME_BYTES = 120


def combine(pdfs: Iterable[bytes], *, title: str) -> bytes:
    """Each starts on a fresh sheet when printed on both sides."""
    writer, file = PdfWriter(), BytesIO()
    for pdf in pdfs:
        if len(writer.pages) % 2:
            writer.add_blank_page()
        writer.append(BytesIO(pdf))
    writer.metadata = {"/Title": title, "/Creator": "Deftdeck"}
    writer.write(file)
    return file.getvalue()


def zip_up(files: Iterable[tuple[str, str, bytes]]) -> bytes:
    """Takes (whose, what, PDF). Names differ even where the file system ignores case."""
    file, taken = BytesIO(), set()
    with ZipFile(file, "w") as archive:
        for whose, what, pdf in files:
            stem = f"{_safe(whose)}-{what}".lstrip("-")
            names = (f"{stem}-{number}.pdf" if number > 1 else f"{stem}.pdf" for number in count(1))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            archive.writestr(name, pdf)
    return file.getvalue()


def _safe(text: str) -> str:
    words = re.findall(r"\w+", re.sub("['’]", "", printable(text)))
    return "-".join(words).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
