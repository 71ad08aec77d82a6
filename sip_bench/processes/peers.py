"""Which user of this machine is at the other end of a loopback connection."""

import ipaddress
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

Address = tuple[str, int]
_ESTABLISHED = "01"


def is_own_user(client: Address, server: Address) -> bool:
    """Say whether the client's socket belongs to the user who runs this process."""
    ends = (_plain(*client), _plain(*server))
    if sys.platform == "linux":
        return _owner_in_kernel_table(ends) == os.geteuid()
    return _held_by_own_process(ends)


def _owner_in_kernel_table(ends: tuple[Address, Address]) -> int | None:
    port = f":{ends[0][1]:04X} "
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with suppress(OSError):
            for row in Path(table).read_text().splitlines():
                if port not in row:
                    continue
                _, local, remote, state, _, _, _, user, *_ = row.split()
                # A socket that is closing is listed as root's, whoever had it.
                if state == _ESTABLISHED and (_decoded(local), _decoded(remote)) == ends:
                    return int(user)
    return None


def _decoded(address: str) -> Address:
    """The kernel writes an address as words of 32 bits, each in the machine's byte order."""
    host, port = address.split(":")
    words = (int(host[n : n + 8], 16) for n in range(0, len(host), 8))
    packed = b"".join(word.to_bytes(4, sys.byteorder) for word in words)
    return _plain(str(ipaddress.ip_address(packed)), int(port, 16))


def _held_by_own_process(ends: tuple[Address, Address]) -> bool:
    """macOS and Windows let a user list the connections of their own processes."""
    own_user = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            connections = process.net_connections("tcp") if process.username() == own_user else []
            if any(c.raddr and (_plain(*c.laddr), _plain(*c.raddr)) == ends for c in connections):
                return True
    return False


def _plain(host: str, port: int) -> Address:
    address = ipaddress.ip_address(host)
    return str(getattr(address, "ipv4_mapped", None) or address), port
