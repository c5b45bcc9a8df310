"""HOST:PORT, as clients and servers take it."""

import ipaddress
from dataclasses import dataclass
from typing import Self

from visavis.errors import BadInputError


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        host, _, port = text.rpartition(":")
        if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
            raise BadInputError(f"{text!r} is no address; write HOST:PORT, such as 127.0.0.1:50051 or [::1]:50051")
        return cls(host.strip("[]"), int(port))

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
