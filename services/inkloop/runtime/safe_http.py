"""HTTP to addresses that users name: public HTTPS hosts, and others only if the administrator allows them.

Each connection resolves its host once, checks every address, and connects to one of those that it checked. So neither
a redirect nor a changing DNS answer gets past the check.
"""

import socket
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Any

import urllib3
from anyio import from_thread
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, NameResolutionError, NewConnectionError

from inkloop.core import files
from inkloop.core.errors import BadInput, Unavailable
from inkloop.runtime import running_time
from inkloop.runtime.threads import in_own_thread

CHUNK_BYTES = 1 << 20
TRANSFER_SECONDS = 4 * 3600
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
IETF_PROTOCOLS = ip_network("192.0.0.0/24")  # some Python releases call parts of it global


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        carried = IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped or address.sixtofour
        return is_public(carried) if carried else address in GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address not in IETF_PROTOCOLS


def check_addresses(host: str, addresses: Collection[str], allowed_hosts: Collection[str], *, secure: bool) -> None:
    """`allowed_hosts` holds names, addresses and networks."""
    if host.lower().rstrip(".") in {name.lower() for name in allowed_hosts}:
        return
    networks = []
    for entry in allowed_hosts:
        with suppress(ValueError):
            networks.append(ip_network(entry, strict=False))
    for address in map(ip_address, addresses):
        if any(address in network for network in networks):
            continue
        if not is_public(address):
            raise BadInput(f"{host} is not a public address. Ask the administrator to add it to `allowed_hosts`.")
        if not secure:
            raise BadInput(f"{host} is reached without HTTPS. Use an https:// address.")


def guarded_pool(allowed_hosts: Collection[str]) -> urllib3.PoolManager:
    """Its requests raise BadInput for a host that is not allowed."""

    class Guarded(HTTPConnection):
        def _new_conn(self) -> socket.socket:
            try:
                found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
            except (socket.gaierror, UnicodeError) as error:
                raise NameResolutionError(self.host, self, socket.gaierror(str(error))) from None
            addresses = [str(address[0]) for *_, address in found]
            check_addresses(self.host, addresses, allowed_hosts, secure=isinstance(self, HTTPSConnection))
            for address in addresses:
                with suppress(OSError):
                    return socket.create_connection((address, self.port), timeout=10)
            raise NewConnectionError(self, "no connection")

    class GuardedHttps(Guarded, HTTPSConnection):
        pass

    class Plain(urllib3.HTTPConnectionPool):
        ConnectionCls = Guarded

    class Secure(urllib3.HTTPSConnectionPool):
        ConnectionCls = GuardedHttps

    # urllib3 drops the Authorization header when a redirect leads to another host.
    retries = urllib3.Retry(total=None, connect=2, read=2, status=2, other=0, redirect=5, backoff_factor=0.5)
    retries = retries.new(status_forcelist=[429, 500, 502, 503, 504], raise_on_status=False, retry_after_max=60)
    pool = urllib3.PoolManager(timeout=urllib3.Timeout(connect=10, read=60), retries=retries)
    pool.pool_classes_by_scheme = {"http": Plain, "https": Secure}
    return pool


def check_url(url: str) -> None:
    with suppress(HTTPError):
        parts = urllib3.util.parse_url(url)
        if parts.scheme in ("http", "https") and parts.host and not parts.auth and len(url) <= 8192:
            return
    raise BadInput("An address looks like https://HOST/PATH, with no password in it. Correct it.")


def origin(url: str) -> object:
    with suppress(HTTPError):
        parts = urllib3.util.parse_url(url)
        return parts.scheme, parts.host, parts.port
    return None


async def fetch(url: str, authorization: str, file: Path, allowed_hosts: Collection[str]) -> None:
    def download() -> None:
        headers = {"Authorization": authorization} if authorization else {}
        with _request(allowed_hosts, "GET", url, headers=headers) as reply, file.open("wb") as output:
            files.check_size("The download", reply.length_remaining or 0)
            while chunk := reply.read1(CHUNK_BYTES, decode_content=True):
                from_thread.check_cancelled()
                output.write(chunk)
                files.check_size("The download", output.tell())

    check_url(url)
    await _transfer(download)


async def send(file: Path, url: str, allowed_hosts: Collection[str]) -> None:
    def upload() -> None:
        headers = {"Content-Length": str(file.stat().st_size)}
        with file.open("rb") as body, _request(allowed_hosts, "PUT", url, headers=headers, body=body, redirect=False):
            pass

    await _transfer(upload)


async def _transfer(work: Callable[[], None]) -> None:
    try:
        async with running_time.timeout(TRANSFER_SECONDS) as countdown:
            await in_own_thread(work, abandon_on_cancel=True)  # it may be waiting for a silent host
    except TimeoutError:
        raise BadInput(f"The transfer took over {TRANSFER_SECONDS // 3600} hours. Use a faster host.") from None
    except BadInput:
        if countdown.was_suspended:  # hosts hang up on a silent client, and a socket's time limit counts the pause
            raise Unavailable("The server was suspended during a transfer, which begins again.") from None
        raise


@contextmanager
def _request(allowed_hosts: Collection[str], method: str, url: str, **options: Any) -> Iterator[Any]:
    """Errors name only the host, since the rest of a signed URL is a secret."""
    host = urllib3.util.parse_url(url).host
    try:
        with guarded_pool(allowed_hosts) as pool, pool.request(method, url, preload_content=False, **options) as reply:
            if reply.status not in (200, 201, 204):
                raise BadInput(f"{host} answered with status {reply.status}. Check the address and its credentials.")
            yield reply
    except HTTPError as error:
        cause = type(getattr(error, "reason", None) or error).__name__
        raise BadInput(f"The transfer with {host} failed ({cause}). Check the address and its certificate.") from None
