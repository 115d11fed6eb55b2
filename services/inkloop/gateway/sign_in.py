"""Finds a request's credentials, in its headers or its cookie. The services check them."""

import re
from typing import Annotated
from urllib.parse import quote, unquote, urlsplit

from fastapi import Depends, Header, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from inkloop.core import limits
from inkloop.core.errors import NotAllowed, NotSignedIn
from inkloop.gateway.client_address import client_address
from inkloop.rpc.client import CLIENT_ADDRESS, DEVICE_PROOFS, PERSON, Metadata, credentials

DEVICE_SECONDS = 365 * 24 * 3600
DEVICE_PEOPLE = 10  # who may share a browser, and each be known by it


async def signed_in(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    inkloop_workspace: Annotated[str, Header()] = "",
) -> Metadata:
    if bearer:
        return *credentials(bearer.credentials, inkloop_workspace), *_visitor(request)
    if (session := request.cookies.get(_cookie_name(request))) is None:
        raise NotSignedIn("You are not signed in. Sign in, or send `Authorization: Bearer TOKEN`.")
    if request.method != "GET":
        _check_origin(request)
    person = quote(unquote(request.headers.get(PERSON, "")))  # gRPC carries only ASCII
    return *credentials(session, inkloop_workspace), (PERSON, person), *_visitor(request)


async def anonymous(request: Request) -> Metadata:
    """Another site must not sign a browser in either."""
    if "origin" in request.headers:
        _check_origin(request)
    return *_visitor(request), (DEVICE_PROOFS, ".".join(_device_proofs(request)))


def set_session(request: Request, response: Response, token: str, device_proof: str = "") -> None:
    """An empty token takes the session's cookie away. The device's cookie stays."""
    _set_cookie(request, response, _cookie_name(request), token, limits.SESSION_SECONDS if token else 0)
    if device_proof:
        proofs = list(dict.fromkeys([device_proof, *_device_proofs(request)]))[:DEVICE_PEOPLE]
        _set_cookie(request, response, f"{_cookie_name(request)}-device", ".".join(proofs), DEVICE_SECONDS)


def _set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=request.url.scheme == "https")


def _visitor(request: Request) -> Metadata:
    peer = request.client.host if request.client else ""
    return ((CLIENT_ADDRESS, client_address(peer, request.headers.getlist("x-forwarded-for"))),)


def _device_proofs(request: Request) -> list[str]:
    return re.findall("[0-9a-f]{32}", request.cookies.get(f"{_cookie_name(request)}-device", ""))[:DEVICE_PEOPLE]


def _cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports."""
    return f"{'__Host-' if request.url.scheme == 'https' else ''}inkloop{request.url.port or ''}"


def _check_origin(request: Request) -> None:
    """A browser sends the cookie whichever page makes the request."""
    if urlsplit(request.headers.get("origin", "")).netloc != request.headers.get("host"):
        raise NotAllowed("This request did not come from inkloop's own pages. Make it there, or send a token.")
