"""Announces Deftdeck's own name by multicast DNS, so that it outlasts a change of address."""

import time
from contextlib import suppress
from ipaddress import ip_address

import zeroconf

from therapy.tablets import addresses

_SERVICE = "_https._tcp.local."
CHECK_SECONDS = 5


class Announcer:
    def __init__(self, host: str, *, listening: str, port: int) -> None:
        self._host = host
        self._listening = listening
        self._port = port
        self._responders: dict[str, zeroconf.Zeroconf] = {}

    def follow(self) -> None:
        """Never returns: run it in a daemon thread."""
        while True:
            self._announce(addresses.reaching(self._listening))
            time.sleep(CHECK_SECONDS)

    def _announce(self, served: list[str]) -> None:
        for address in set(self._responders) - set(served):
            self._responders.pop(address).close()
        for address in set(served) - set(self._responders):
            if ip_address(address).version == 4 and not ip_address(address).is_loopback:
                # The wifi may have just gone; tablets can still use the number meanwhile.
                with suppress(OSError, zeroconf.Error):
                    self._answer_at(address)

    def _answer_at(self, address: str) -> None:
        """Each network hears only the address that it can reach."""
        service = zeroconf.ServiceInfo(
            _SERVICE,
            f"{self._host.partition('.')[0]}.{_SERVICE}",
            port=self._port,
            server=f"{self._host}.",
            parsed_addresses=[address],
        )
        responder = self._responders[address] = zeroconf.Zeroconf(interfaces=[address])
        responder.register_service(service, cooperating_responders=True)
