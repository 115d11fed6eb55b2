"""Where a request comes from. Only the limit on wrong passwords uses it."""

from ipaddress import IPv6Address, ip_address, ip_network


def client_address(peer: str, forwarded_for: list[str]) -> str:
    """A proxy appends its client to X-Forwarded-For, and what stands before that is the client's own claim."""
    try:
        address = ip_address(forwarded_for[-1].rpartition(",")[2].strip() if forwarded_for else peer)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))  # a host has a whole /64
    return str(address)
