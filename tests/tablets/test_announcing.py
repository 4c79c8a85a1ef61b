"""Runs in a network namespace of its own, so that nothing is announced to a real network."""

import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
import zeroconf

from tests.tablets.lan_server import eventually
from therapy.tablets import announcing

NAME = "deftdeck-0a1b2c.local"
ALONE = ["unshare", "--user", "--map-root-user", "--net"]


def test_the_name_follows_the_laptop_to_a_new_address():
    if subprocess.run(["sh", "-c", " ".join([*ALONE, "ip link add x type veth"])]).returncode:
        pytest.skip("network namespaces are not allowed here")
    command = [*ALONE, sys.executable, "-m", __name__]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stdout.split() == ["10.1.2.3", "10.1.2.77"], done.stderr


def _ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def _is_found_at(address):
    with zeroconf.Zeroconf(interfaces=[address]) as asking:
        resolver = zeroconf.AddressResolverIPv4(f"{NAME}.")
        return resolver.request(asking, 700) and resolver.parsed_addresses() == [address]


if __name__ == "__main__":
    for words in ("set lo up", "add wifi type veth peer far", "set wifi up", "set far up"):
        _ip(f"link {words}")
    announcing.CHECK_SECONDS = 0.1
    announcer = announcing.Announcer(NAME, listening="0.0.0.0", port=8000)
    threading.Thread(target=announcer.follow, daemon=True).start()
    for address in ("10.1.2.3", "10.1.2.77"):
        _ip("address flush dev wifi")
        _ip(f"address add {address}/24 dev wifi")
        eventually(partial(_is_found_at, address), seconds=20)
        print(address)
