"""Each stated limit, on a real `inkloop up` whose memory is capped. Every call has its deadline of a minute."""

import json
import resource
import socket

import pytest

from inkloop.core.errors import BadInput, InkloopError, TooLarge
from inkloop.rpc.address import Server
from tests import scans
from tests.access.program import started, url_of
from tests.api import Api

MEMORY_BYTES = 1_500_000_000  # for each process, its threads' stacks included
GB = 1024**3


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with started(folder / "log", "up", "--port=0", "--data", folder / "data") as up:
        resource.prlimit(up.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        yield Api(Server(url_of(up), (folder / "data" / "token").read_text()))


@pytest.fixture(scope="module")
def document(api):
    return api.add(1)


def announce(document, files):
    return document.api.draft({}).call("AddFiles", files=files)


def apply(document, **preset):
    return document.api.call("ApplyPreset", yaml=json.dumps({"name": "test", **preset}), dry_run=True)


def fan_out(document, items):
    steps = {"each": {"uses": "read", "for_each": list(map(str, range(items)))}, "all": {"uses": "join"}}
    return apply(document, steps=steps)


def condition(document, length):
    return apply(document, steps={"read": {}, "clean": {"uses": "clean-up", "if": f"'{'x' * (length - 8)}' != ''"}})


def records(document, count):
    return document.api.add(1, preset="parish-register").confirm(1, "a", records=[{"event": "birth"}] * count)


def lines(document, count):
    return document.api.add(1).call("ConfirmLines", 1, lines=[{"index": index, "text": "a"} for index in range(count)])


LIMITS = {
    "a file's bytes": (4 * GB, "4 GB", lambda it, n: announce(it, [{"name": "a.pdf", "size": n}])),
    "files in a call": (500, "500 files", lambda it, n: announce(it, [{"name": f"{i}.jpg"} for i in range(n)])),
    "a file's name": (500, "500 characters", lambda it, n: announce(it, [{"name": "𐌰" * n}])),
    "a title": (500, "500 characters", lambda it, n: it.call("UpdateDocument", title="𐌰" * n)),
    "a note": (500, "500 characters", lambda it, n: it.call("UpdatePage", 1, flag="𐌰" * n)),
    "a page's text": (200_000, "200,000 characters", lambda it, n: it.confirm(1, "𐌰" * n)),
    "records": (10_000, "10,000 records", records),
    "verified lines": (10_000, "10,000 separately", lines),
    "a budget": (1_000_000, "1,000,000 dollars", lambda it, n: it.call("SetBudget", budget_usd=n)),
    "a window": (100, "100", lambda it, n: it.call("SetPace", window=n)),
    "readings at once": (256, "256", lambda it, n: it.call("SetPace", max_concurrency=n)),
    "words to find": (12, "12 words", lambda it, n: it.call("Search", query=" ".join(f"w{i}" for i in range(n)))),
    "a preset's bytes": (500_000, "500,000", lambda it, n: it.api.call("ApplyPreset", yaml="name: a #".ljust(n))),
    "steps": (30, "30", lambda it, n: apply(it, steps={f"s{i}": {"uses": "read"} for i in range(n)})),
    "items": (1000, "1,?000", fan_out),
    "a condition": (500, "500", condition),
}


@pytest.mark.parametrize(("most", "refusal", "attempt"), LIMITS.values(), ids=LIMITS)
def test_a_limit_is_reached_and_not_passed(document, most, refusal, attempt):
    attempt(document, most)
    with pytest.raises((BadInput, TooLarge), match=refusal):
        attempt(document, most + 1)


def test_the_longest_texts_can_be_read_back_and_found(api):
    document, token = api.add(6), {"authorization": f"Bearer {api.server.token}"}
    text = "needle ".ljust(200_000, "𐌰")
    for page in (1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6):
        body = json.dumps({"text": text})  # twelve bytes a character
        path, headers = f"/api/v1/documents/{document.id}/pages/{page}", token | {"content-type": "application/json"}
        api.http("POST", f"{path}/confirm", content=body, headers=headers).raise_for_status()
    assert [it.text for it in document.call("ListRevisions", 1).revisions] == [text] * 6
    assert [page.text for page in document.pages()] == [text] * 6
    assert len(document.call("Search", query="needle").hits) == 6
    assert document.export("txt").decode().count(text) == 6


def test_a_request_has_a_limit_in_both_forms(api):
    headers = {"authorization": f"Bearer {api.server.token}", "content-type": "application/json"}
    for size, status in ((3_000_000, 200), (3_000_001, 413)):
        body = b'{"title": "a"}'.ljust(size)
        assert api.http("POST", "/api/v1/documents", content=body, headers=headers).status_code == status
    with pytest.raises(InkloopError, match="4194304"):
        api.call("CreateDocument", title="a" * 4 * 1024**2)


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(api):
    (upload,) = api.draft({}).call("AddFiles", files=[{"name": "a.pdf", "size": 1}]).uploads
    with socket.create_connection(api.server.target.split(":"), timeout=60) as connection:
        connection.sendall(f"PUT {upload.url} HTTP/1.1\r\nhost: a\r\ncontent-length: {4 * GB + 1}\r\n\r\n".encode())
        assert connection.makefile("rb").readline().startswith(b"HTTP/1.1 413")


def test_a_zip_past_a_limit_is_refused_unopened(api):
    for count, ending, refusal in ((10_001, "jpg", "10,000 pages"), (40_001, "txt", "40,000 files")):
        archive = scans.zipped({f"{number}.{ending}": b"" for number in range(count)})
        assert refusal in api.add({"a.zip": archive}).get().reason


@pytest.mark.parametrize(("piece", "refusal"), [(b"a\n", "200,000 characters"), (b"a\f", "10,000 pages")])
def test_a_transcription_past_a_limit_is_refused_before_it_fills_the_memory(api, piece, refusal):
    assert refusal in api.add({"1.jpg": scans.encoded(1), "1.txt": piece * 5_000_000}).left_out()["1.txt"]


def test_an_error_that_quotes_wide_characters_arrives_whole(api):
    with pytest.raises(BadInput, match="line 1"):
        api.call(
            "ApplyPreset",
            yaml=json.dumps({"name": "a", **{"𐌰" * 400 + str(n): 1 for n in range(5)}}, ensure_ascii=False),
        )
