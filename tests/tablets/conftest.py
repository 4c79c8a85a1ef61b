import socket
from types import SimpleNamespace

import ifaddr
import pytest

from tests.tablets.certificates import adapters
from therapy.tablets import serving


@pytest.fixture
def laptop(monkeypatch):
    """Stands in for this machine's name and network interfaces. Change it to move the laptop."""
    machine = SimpleNamespace(name="OT-Laptop.school.example", interfaces={"wlan0": ["10.1.2.3"]})
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr(socket, "gethostname", lambda: machine.name)
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters(machine.interfaces))
    monkeypatch.setenv(serving.VARIABLE, "")
    return machine
