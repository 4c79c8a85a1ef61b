"""What a therapist does with the installer. `test` runs it, in a scratch folder, with a display."""

import lzma
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

CHECKOUT = Path(__file__).resolve().parents[2]
INSTALLER = CHECKOUT / "dist" / "Deftdeck-Setup.exe"
EARLIER_RECORDS = CHECKOUT / "tests" / "backup" / "releases" / "0.1.0" / "deftdeck.sqlite3.xz"
DRIVE = Path(os.environ["WINEPREFIX"], "drive_c")
OPENED = Path("opened").absolute()
PASSWORD = "a long enough secret"


class Browser:
    def __init__(self, url: str) -> None:
        self.url, self._opener = url, build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def get(self, path: str) -> bytes:
        return self._opener.open(self.url + path, timeout=300).read()

    def send(self, path: str, **fields: str) -> str:
        token = find(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(path).decode())
        form = urlencode(fields | {"csrfmiddlewaretoken": token}).encode()
        return self._opener.open(self.url + path, form, timeout=300).read().decode()

    def sign_in(self, username: str, password: str) -> None:
        self.send("accounts/login/", username=username, password=password)
        assert b"Sign out" in self.get("accounts/me/")

    def pdf_text(self, path: str) -> str:
        return subprocess.check_output(["pdftotext", "-", "-"], input=self.get(path)).decode()


def find(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    assert found, f"no {pattern} in {text}"
    return found[1]


def start(*words: object) -> subprocess.Popen[bytes]:
    # Pipes, because Wine cannot write Python's output to a file.
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(["wine", *map(str, words)], start_new_session=True, **pipes)


def wine(*words: object) -> None:
    assert (code := start(*words).wait(900)) == 0, f"{words} ended with {code}"


def wait_for(what: str, attempt: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 600
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := attempt():
                return result
        time.sleep(0.5)
    logs = [path.read_text() for path in DRIVE.glob("users/*/AppData/Local/*/.running/*.log")]
    raise AssertionError("\n".join([f"waited in vain for {what}", *logs]))


def is_listening(url: str) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def windows() -> list[str]:
    search = ["xdotool", "search", "--onlyvisible", "--name", "^Deftdeck$"]
    return subprocess.run(search, capture_output=True, text=True).stdout.split()


def prepare_wine() -> Path:
    wine("wineboot", "--init")
    wine("winecfg", "-v", "win10")
    shutil.copy("bcryptprimitives.dll", DRIVE / "windows" / "system32")
    browser = Path("browser").absolute()
    browser.write_text(f'#!/bin/sh\necho "$1" >"{OPENED}"\n')
    browser.chmod(0o755)
    wine("reg", "add", r"HKCU\Software\Wine\WineBrowser", "/v", "Browsers", "/d", browser)
    return next(DRIVE.glob("users/*/AppData/Local")).parents[1]


def open_shortcut(shortcut: Path) -> Browser:
    OPENED.unlink(missing_ok=True)
    wine("start", "/unix", shortcut)
    return Browser(wait_for("the browser", lambda: OPENED.read_text().strip()))


def press_quit() -> None:
    (window,) = windows()
    geometry = subprocess.check_output(["xdotool", "getwindowgeometry", window], text=True)
    width, height = map(int, find(r"Geometry: (\S+)", geometry).split("x"))
    corner = [str(width - 50), str(height - 35)]
    subprocess.run(["xdotool", "mousemove", "--window", window, *corner, "click", "1"], check=True)
    wait_for("the window to close", lambda: not windows())


def download_backup(browser: Browser) -> bytes:
    """The job worker makes it."""
    browser.send("clinic/backup/", old_password=PASSWORD)
    browser.send("clinic/backup/", kept="yes")
    job = find(r'"/(jobs/[\w-]{36}/)', browser.send("clinic/backup/", old_password=PASSWORD))
    link = wait_for("the job", lambda: re.search(rb'"/(jobs/[^"]+\.age)"', browser.get(job)))
    return browser.get(link[1].decode())


def remove_database(records: Path) -> None:
    for file in records.glob("deftdeck.sqlite3*"):
        file.unlink()


def main() -> None:
    began = time.monotonic()

    def passed(step: str) -> None:
        print(f"{time.monotonic() - began:4.0f} s  {step}", flush=True)

    home = prepare_wine()
    program, records = home / "AppData/Local/Programs/Deftdeck", home / "AppData/Local/deftdeck"
    python, database = program / "python" / "python.exe", records / "deftdeck.sqlite3"

    wine(INSTALLER, "/S")
    (shortcut,) = home.glob("AppData/Roaming/**/Programs/Deftdeck.lnk")
    passed("installed")

    browser = open_shortcut(shortcut)
    user = {"username": "pat", "full_name": "Pat Fictional", "new_password": PASSWORD}
    clinic = {"name": "Fictional School", "time_zone": "America/Chicago", "paper": "letter"}
    browser.send("setup/", again=PASSWORD, **user, **clinic)
    browser = Browser(browser.url)
    browser.sign_in("pat", PASSWORD)
    assert "Snap" in browser.pdf_text("printables/rules.pdf")
    passed("started from the shortcut, set up, signed in and printed")

    assert download_backup(browser).startswith(b"age-encryption.org")
    passed("made a backup to download, as a long job")

    assert open_shortcut(shortcut).url == browser.url
    wait_for("one window", lambda: len(windows()) == 1)
    wine(python.with_name("pythonw.exe"), "-m", "therapy.cli", "backup", "--out", r"C:\a.backup")
    assert (DRIVE / "a.backup").stat().st_size
    passed("a second launch opened the first, and a backup needed no console")

    press_quit()
    assert not is_listening(browser.url)
    assert list(records.glob("backups/*"))
    passed("quit, and left a backup")

    browser = open_shortcut(shortcut)
    (stale := program / "python" / "Lib" / "site-packages" / "of_an_older_release.py").touch()
    wine(INSTALLER, "/S")
    assert not (stale.exists() or windows() or is_listening(browser.url))
    browser = open_shortcut(shortcut)
    browser.sign_in("pat", PASSWORD)
    press_quit()
    passed("installed over a running Deftdeck, and kept its records")

    remove_database(records)
    browser = open_shortcut(shortcut)
    newest = find(r'<option value="([^"]+)"', browser.get("setup/restore/").decode())
    browser.send("setup/restore/", found=newest)
    browser.sign_in("pat", PASSWORD)
    press_quit()
    passed("lost the database, and restored a backup from the first page")

    remove_database(records)
    database.write_bytes(lzma.decompress(EARLIER_RECORDS.read_bytes()))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    browser = Browser(f"http://127.0.0.1:{port}/")
    for ending in (signal.SIGINT, signal.SIGKILL):
        server = start(python, "-m", "therapy.cli", "serve", "--port", port)
        wait_for("the server", lambda: browser.get("healthz"))
        server.send_signal(ending)  # Wine turns SIGINT into Ctrl+C
        assert server.wait(300) == (0 if ending == signal.SIGINT else -ending)
        wait_for("the worker to end", lambda: not is_listening(browser.url))
    assert list(records.glob("backups/before-upgrade-*"))
    passed("migrated 0.1.0's records after a backup; Ctrl+C and a kill left no worker")

    browser = open_shortcut(shortcut)
    # Those records are a demo's, and the app gives a demo its own password.
    browser.sign_in("demo", find(r'class="tag">([\w-]{14})<', browser.get("").decode()))
    child = find(r'href="/(clients/[\w-]{36}/)"', browser.get("clients/").decode())
    report = browser.pdf_text(f"{child}report.pdf?start=2026-01-01&end=2026-12-29")
    assert "progress report" in report.lower()
    passed("printed a report from the migrated records")

    wine(program / "uninstall.exe", "/S")
    wait_for("the program to go", lambda: not program.exists())
    assert not (shortcut.exists() or is_listening(browser.url))
    assert database.stat().st_size
    passed("uninstalled while running, and kept the records")


if __name__ == "__main__":
    main()
