"""Tells a damaged blob from a fault in the work that was done with it."""


def is_whole(blob: bytes) -> bool:
    """Whether stored features, a hand or a recogniser can be unpacked. The archive inside has checksums."""
    from inkloop.engines.local import arrays

    try:
        arrays.unpack(blob)
    except Exception:
        return False
    return True
