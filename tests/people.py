"""Accounts and sessions, as tests make them."""

import secrets
from dataclasses import replace

import pytest

from inkloop.core.errors import NotSignedIn
from tests.api import Api

PASSWORD = "a long enough password"


def new_name():
    """Accounts belong to the whole deployment, which the tests share."""
    return f"Reader {secrets.token_hex(3)}"


def as_token(api, token):
    return Api(replace(api.server, token=token, workspace=""))


def join(api, name, role="verifier", password=PASSWORD, **invitation):
    code = api.call("CreateInvitation", role=role, **invitation).code
    return as_token(api, as_token(api, "").call("AcceptInvitation", code=code, name=name, password=password).token)


def sign_in(api, **secret):
    return as_token(api, as_token(api, "").call("SignIn", **secret).token)


def assert_signed_out(*clients):
    for client in clients:
        with pytest.raises(NotSignedIn):
            client.call("GetCaller")
