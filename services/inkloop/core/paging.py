"""Lists come in parts."""

from inkloop.core import limits
from inkloop.core.errors import BadInput


def page_size(asked: int) -> int:
    return asked if 0 < asked < limits.LIST_ITEMS else limits.LIST_ITEMS


def read_token(token: str) -> float:
    try:
        if 0 <= (position := float(token)) < 2**53:
            return position
    except ValueError:
        pass
    raise BadInput("The page token is not one that this list gave. Start again without it.")
