"""Every link in the manual leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DOCS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors_in(doc):
    headings = re.findall(r"^#+ (.+)$", doc.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_its_links_and_pictures_exist(doc):
    broken = []
    for link in re.findall(r"""(?:\]\(|src=")(?!https?:)([^)"]+)""", doc.read_text("utf-8")):
        name, _hash, anchor = link.partition("#")
        target = doc.parent / name if name else doc
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append(link)
    assert broken == []
