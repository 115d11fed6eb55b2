"""Finds a request's credentials, in its headers or its cookie. The services check them."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Header, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from inkloop.core.errors import NotAllowed, NotSignedIn
from inkloop.rpc.client import Metadata, credentials

COOKIE = "inkloop_token"


async def signed_in(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    inkloop_workspace: Annotated[str, Header()] = "",
) -> Metadata:
    if bearer:
        return credentials(bearer.credentials, inkloop_workspace)
    if COOKIE not in request.cookies:
        raise NotSignedIn("You are not signed in. Open your sign-in link, or send `Authorization: Bearer TOKEN`.")
    if request.method != "GET":
        check_origin(request)
    return credentials(request.cookies[COOKIE], inkloop_workspace)


def check_origin(request: Request) -> None:
    """A browser sends the cookie whichever page makes the request."""
    if urlsplit(request.headers.get("origin", "")).netloc != request.headers.get("host"):
        raise NotAllowed("This request did not come from inkloop's own pages. Make it there, or send a token.")
