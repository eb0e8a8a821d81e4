"""The addresses of servers that the user names."""

import ipaddress
import socket
from urllib.parse import urlsplit

from sqg_data.errors import SqgError


def checked_url(url: str, example: str = "http://127.0.0.1:8080") -> str:
    """`url` without a final slash. An address is stored and printed, so it may hold no secret."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_sound = False
    if not is_sound or parts.username is not None or parts.query or parts.fragment:
        raise SqgError(f"--url must be the server's bare address, with no password or token: {example}")
    return url.rstrip("/")


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):  # only a proxy may know the name
        return False
    unmapped = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return any(address.is_loopback or address.is_unspecified for address in unmapped)
