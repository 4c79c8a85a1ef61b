"""A shortcut among the user's applications, on macOS and Linux. Windows has the installer's."""

import plistlib
import re
import shlex
import sys
from pathlib import Path

from PIL import Image
from platformdirs import user_data_path

from therapy.cli.errors import BadInput
from therapy.desktop.servers import command

ICON = Path(__file__).parents[1] / "static" / "tablets" / "icons" / "512.png"


def place() -> Path | None:
    return {
        "darwin": Path.home() / "Applications" / "Deftdeck.app",
        "linux": user_data_path() / "applications" / "deftdeck.desktop",
    }.get(sys.platform)


def add(arguments: list[str]) -> Path:
    if not (path := place()):
        raise BadInput("on Windows, the installer adds the shortcut")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        (_write_bundle if path.suffix == ".app" else _write_entry)(path, command(*arguments))
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    return path


def _write_bundle(path: Path, words: list[str]) -> None:
    contents = path / "Contents"
    for folder in ("MacOS", "Resources"):
        (contents / folder).mkdir(parents=True, exist_ok=True)
    script = contents / "MacOS" / "Deftdeck"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(words)}\n", encoding="utf-8")
    script.chmod(0o755)
    with Image.open(ICON) as icon:
        icon.save(contents / "Resources" / "Deftdeck.icns")
    facts = {
        "CFBundleName": "Deftdeck",
        "CFBundleIdentifier": "local.deftdeck",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": "Deftdeck.icns",
        "CFBundlePackageType": "APPL",
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(facts))


def _write_entry(path: Path, words: list[str]) -> None:
    # The format unescapes a value first, and then its quoted words.
    quoted = ['"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in words]
    line = " ".join(quoted).replace("\\", "\\\\").replace("%", "%%")
    lines = ["[Desktop Entry]", "Type=Application", "Name=Deftdeck", f"Exec={line}", f"Icon={ICON}"]
    lines += ["Categories=Office;", "StartupWMClass=Deftdeck", ""]
    path.write_text("\n".join(lines), encoding="utf-8")
