"""Nothing of one workspace can be named, listed or found from another."""

from dataclasses import replace

import pytest

from inkloop.rpc.methods import METHODS
from tests.access.ways import Ways
from tests.api import Api

WORD = "quillwort"
ENOUGH = {"title": "Test", "text": "x", "format": "txt", "budget_usd": 1, "degrees": 90, "to": 1, "role": "viewer"}
ENOUGH |= {"query": WORD, "word": WORD, "lines": [{"text": "x"}], "failed": True, "pages": ["2"]}
NAMING = {"like", "replay", "page", "preset", "member", "replace"}  # beside those that end in _id
NOT_LOOKED_UP = {("CreateToken", "member")}  # it makes that member


def furnish(admin, word):
    """One of everything that a request can name."""
    owner = admin.member(f"{word}-owner", "owner")
    owner.call("ApplyPreset", yaml=f"name: {word}")
    document = owner.add(2, title=word)
    document.confirm(2, word)
    page, benchmark = document.call("GetPage", 1, wait=True), owner.call("CreateBenchmark", title=word)
    owner.call("FinishBenchmark", benchmark_id=benchmark.id, runs=[{"preset": word}])
    trashed = owner.add(1, title=word)
    trashed.call("DeleteDocument")
    return owner, {
        "item_id": trashed.id,
        "document_id": document.id,
        "like": document.id,
        "page": page.id,
        "replace": page.id,
        "reading_id": page.reading.id,
        "export_id": document.call("CreateExport", format="txt").id,
        "benchmark_id": benchmark.id,
        "replay": benchmark.id,
        "preset": word,
        "member": f"{word}-owner",
        "token_id": owner.call("ListTokens").tokens[0].id,
    }


@pytest.fixture
def outsider(api, workspace):
    api.call("CreateWorkspace", name=f"{workspace}-2")
    outsider, ours = furnish(Api(replace(api.server, workspace=f"{workspace}-2")), "ours")
    yield outsider, ours
    outsider.call("DeleteDocument", document_id=ours["document_id"])


def test_nothing_of_another_workspace_is_reached(api, outsider):
    (outsider, ours), (_, theirs) = outsider, furnish(api, WORD)
    with Ways(api) as ways:

        def refused(name, field, value):
            fields = ENOUGH | {key: ours[key] for key in ("document_id", "page", "export_id", "benchmark_id")}
            foreign = ways.attempts(outsider.server, name, **fields | {field: value})
            absent = ways.attempts(outsider.server, name, **fields | {field: "0" + "f" * 15})
            for way, (status, text) in foreign.items():
                assert status == 404 or "may not call" in text, f"{name}.{field} by {way}: {text}"
                assert text.replace(value, "0" + "f" * 15) == absent[way][1], "the refusal tells that it exists"

        for name, method in METHODS.items():
            for field in method.input_type.fields_by_name:
                names_something = field in NAMING or (field.endswith("_id") and field != "request_id")
                if names_something and (name, field) not in NOT_LOOKED_UP:
                    refused(name, field, theirs[field])
        refused("GetPreset", "name", WORD)
        refused("ListPresets", "name", WORD)

        for name in [
            "Search",
            "ListDocuments",
            "ListPresets",
            "ListBenchmarks",
            "ListMembers",
            "ListTokens",
            "ListTrash",
            "GetProgress",
        ]:
            for server, sees in ((api.server, True), (outsider.server, False)):
                for way, (status, text) in ways.attempts(server, name, query=WORD).items():
                    assert (status, WORD in text) == (200, sees), f"{name} by {way}"

        claiming = replace(outsider.server, workspace=api.server.workspace)
        for name in METHODS.keys() - {"SignIn", "AcceptInvitation"}:
            for way, (status, _) in ways.attempts(claiming, name, **theirs, name=WORD).items():
                assert status == 403, f"{name} by {way}"
