"""What every provider's client starts from."""

import ssl

import httpx2

from inkloop.config import EngineSettings
from inkloop.core.failures import CallFailed, FailureKind
from inkloop.engines import catalogue
from inkloop.rpc.address import LOOPBACK_NAMES


def required_key(name: str, settings: EngineSettings) -> str:
    if not (key := catalogue.key_of(settings)) and (variables := catalogue.key_variables(settings)):
        raise CallFailed(FailureKind.UNUSABLE, f"{name} has no key. Set {variables[0]} where the server runs.")
    return key


def client(name: str, settings: EngineSettings) -> httpx2.AsyncClient:
    try:
        verify = ssl.create_default_context(cafile=settings.ca_file) if settings.ca_file else True
    except OSError:
        raise CallFailed(FailureKind.UNUSABLE, f"The `ca_file` of {name} holds no certificate. Correct it.") from None
    near = httpx2.URL(settings.url or "").host in LOOPBACK_NAMES
    timeout = httpx2.Timeout(settings.timeout_seconds, connect=10)
    return httpx2.AsyncClient(verify=verify, timeout=timeout, trust_env=not near)


def quoted(words: str, key: str) -> str:
    """A provider's own words, which can repeat the key."""
    return " ".join(words.replace(key or "\0", "KEY").replace("\0", "").split())[:300]


def failed(name: str, body: object, key: str) -> str:
    """With the server's own words, which may say what to mend."""
    while isinstance(body, dict) and (inner := body.get("message") or body.get("error")):
        body = inner
    return f"{name} failed to answer: “{quoted(str(body), key)}”." if body else f"{name} failed to answer."
