"""Wrong passwords slow whoever gives them, and nobody else."""

from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from inkloop.accounts import passwords, tries
from inkloop.core.errors import NotSignedIn, TooMany
from inkloop.gateway.client_address import client_address
from tests.people import PASSWORD, join, new_name, sign_in


@pytest.fixture
def name(api, monkeypatch):
    monkeypatch.setattr(tries, "FREE_TRIES", 1)
    monkeypatch.setattr(tries, "FIRST_WAIT_SECONDS", 600)
    join(api, name := new_name())
    return name


def attempt(api, name, password, forwarded_for, cookies=None):
    """As a proxy passes it on."""
    body, headers = {"name": name, "password": password}, {"x-forwarded-for": forwarded_for}
    with httpx2.Client(cookies=cookies, trust_env=False, timeout=30) as browser:
        return browser.post(f"{api.server.url}/api/v1/session", json=body, headers=headers)


def test_the_guesser_waits_while_she_signs_in_from_elsewhere_or_her_own_browser(api, name):
    her_browser = attempt(api, name, PASSWORD, "192.0.2.1").cookies
    join(api, guesser := new_name())
    his_browser = attempt(api, guesser, PASSWORD, "192.0.2.1").cookies
    assert attempt(api, name, "a guess", "192.0.2.1", his_browser).status_code == 401
    assert attempt(api, name, PASSWORD, "192.0.2.2").status_code == 200
    assert attempt(api, name, PASSWORD, "192.0.2.1", her_browser).status_code == 200
    assert attempt(api, name, PASSWORD, "192.0.2.9, 192.0.2.1", his_browser).status_code == 429


def test_more_addresses_buy_no_more_guesses(api, name, monkeypatch):
    monkeypatch.setattr(tries, "MOST_ADDRESSES", 1)
    her_browser = attempt(api, name, PASSWORD, "192.0.2.1").cookies
    assert [attempt(api, name, "a guess", f"192.0.2.{host}").status_code for host in (2, 3, 4)] == [401, 401, 429]
    assert attempt(api, name, PASSWORD, "192.0.2.4", her_browser).status_code == 200


def test_a_reset_clears_the_wait(api, name):
    for refusal in (NotSignedIn, TooMany):
        with pytest.raises(refusal):
            sign_in(api, name=name, password="a guess")
    join(api, name, password="a new long password", reset_account=name)
    assert sign_in(api, name=name, password="a new long password").call("GetCaller").name == name


def test_made_up_names_take_no_hashing_and_are_logged(api, name, monkeypatch, caplog):
    sign_in(api, name=name, password=PASSWORD)
    hashed = []
    monkeypatch.setattr(passwords, "_verify", lambda *given: hashed.append(given))
    with ThreadPoolExecutor(10) as guessers:
        replies = list(guessers.map(lambda _: attempt(api, new_name(), "a guess", "192.0.2.7"), range(10)))
    assert ({reply.status_code for reply in replies}, hashed) == ({401}, [])
    assert caplog.messages.count("A wrong password for no account came from 192.0.2.7") == 10


def test_an_ipv6_host_is_one_source():
    assert client_address("2001:db8::1", []) == client_address("::1", ["2001:db8::2"]) == "2001:db8::/64"
    assert client_address("::ffff:192.0.2.1", []) == "192.0.2.1"
