import gzip
import re
from pathlib import Path

import therapy


def test_a_compressed_file_is_not_sent_twice(db, client):
    def ask(**headers):
        return client.get("/static/site/base.css", HTTP_ACCEPT_ENCODING="gzip", **headers)

    first, stale = ask(), ask(HTTP_IF_NONE_MATCH='W/"older"')
    for response in (first, stale):
        assert b".demo-banner" in gzip.decompress(response.getvalue())
    assert ask(HTTP_IF_NONE_MATCH=first["ETag"]).status_code == 304


def test_scripts_and_styles_lose_their_comments_and_indents_and_nothing_else(db, client):
    folder = Path(therapy.__file__).parent / "static"
    removed = 0
    for path in [*folder.rglob("*.js"), *folder.rglob("*.css")]:
        response = client.get(f"/static/{path.relative_to(folder).as_posix()}")
        sent = response.content.decode().split("\n")
        for line, kept in zip(path.read_text("utf-8").split("\n"), sent, strict=True):
            assert kept == line.lstrip(" \t") or (not kept and line.lstrip()[:1] in "/*"), (
                path,
                line,
            )
            is_open_string = kept.count("`") % 2 or kept.endswith("\\")
            assert not is_open_string, f"{path} has a string over several lines: {line}"
            removed += kept != line
    assert removed


def test_every_file_that_a_template_names_exists():
    package = Path(therapy.__file__).parent
    pages = "".join(
        path.read_text("utf-8") for path in (package.parent / "templates").rglob("*.html")
    )
    named = set(re.findall(r"""{% static ['"]([^'"]+)['"]""", pages))
    assert named
    assert [name for name in named if not (package / "static" / name).exists()] == []
