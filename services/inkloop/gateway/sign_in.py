"""Finds a request's credentials, in its headers or its cookie. The services check them."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Header, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from inkloop.core import limits
from inkloop.core.errors import NotAllowed, NotSignedIn
from inkloop.rpc.client import Metadata, credentials


async def signed_in(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    inkloop_workspace: Annotated[str, Header()] = "",
) -> Metadata:
    if bearer:
        return credentials(bearer.credentials, inkloop_workspace)
    if (session := request.cookies.get(_cookie_name(request))) is None:
        raise NotSignedIn("You are not signed in. Sign in, or send `Authorization: Bearer TOKEN`.")
    if request.method != "GET":
        _check_origin(request)
    return credentials(session, inkloop_workspace)


async def anonymous(request: Request) -> Metadata:
    """Another site must not sign a browser in either."""
    if "origin" in request.headers:
        _check_origin(request)
    return ()


def set_session(request: Request, response: Response, token: str) -> None:
    """An empty token takes the cookie away."""
    seconds, secure = limits.SESSION_SECONDS if token else 0, request.url.scheme == "https"
    response.set_cookie(_cookie_name(request), token, seconds, httponly=True, samesite="lax", secure=secure)


def _cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports."""
    return f"{'__Host-' if request.url.scheme == 'https' else ''}inkloop{request.url.port or ''}"


def _check_origin(request: Request) -> None:
    """A browser sends the cookie whichever page makes the request."""
    if urlsplit(request.headers.get("origin", "")).netloc != request.headers.get("host"):
        raise NotAllowed("This request did not come from inkloop's own pages. Make it there, or send a token.")
