import time

import pytest
from sqlalchemy import func, select

from inkloop.core.errors import NotFound, WrongState
from inkloop.documents import deletion, sweep, trash
from inkloop.store.tables import Page, SearchTerm
from tests.api import eventually


def found(api, word):
    return [hit.number for hit in api.call("Search", query=word).hits]


def in_trash(api):
    return [(item.title, item.page_number, item.verified_pages) for item in api.listed("ListTrash", "items")]


def test_a_deleted_document_is_out_of_sight_and_learning_and_comes_back_whole(api):
    document = api.add(2, title="Log")
    document.confirm(1, "quillwort")
    follower = api.add(1, like=document.id)
    assert follower.text(1) == "page 1\nquillwort"
    before = [(page.id, page.text, page.state) for page in document.settle() and document.pages()]

    assert document.call("DeleteDocument").in_trash
    assert follower.text(1) == "page 1"
    assert [listed.id for listed in api.call("ListDocuments").documents] == [follower.id]
    assert (found(api, "quillwort"), list(api.call("GetProgress").people)) == ([], [])
    assert in_trash(api) == [("Log", 0, 1)]
    for name in ("GetDocument", "DeleteDocument"):
        with pytest.raises(NotFound):
            document.call(name)

    api.call("RestoreFromTrash", item_id=document.id)
    assert [(page.id, page.text, page.state) for page in document.settle() and document.pages()] == before
    assert (follower.text(1), in_trash(api)) == ("page 1\nquillwort", [])
    assert 1 in found(api, "quillwort")
    with pytest.raises(NotFound):
        api.call("RestoreFromTrash", item_id=document.id)


def test_work_waits_in_the_trash_and_goes_on_afterwards(api, deployment, script):
    script.held.add(1)
    document = api.start(1)
    eventually(lambda: script.started and not document.get().splitting)
    document.call("DeleteDocument")
    script.held.clear()
    api.add(1)  # so the workers have had their chance
    assert deployment.rows(select(Page.progress).filter_by(document_id=document.id)) == ["queued"]
    api.call("RestoreFromTrash", item_id=document.id)
    assert document.text(1) == "page 1"


@pytest.mark.parametrize("order", [1, -1])
def test_removed_pages_stop_teaching_and_return_to_their_places(api, order):
    document = api.add(4, title="Log")
    document.confirm(2, "quillwort")
    document.call("UpdatePage", 3, flag="Torn")
    ids = [page.id for page in document.pages()]
    state = document.call("RemovePages", pages=["2", "3", "3"])
    assert (state.pages, sum(state.counts.values()), state.counts["blank"]) == (2, 2, 0)
    assert [(page.number, page.id) for page in document.pages()] == [(1, ids[0]), (2, ids[3])]
    assert (document.text(1), document.text(2), found(api, "quillwort")) == ("page 1", "page 2", [])
    assert b"quillwort" not in document.export("json")
    assert sorted(in_trash(api)) == [("Log", 2, 1), ("Log", 3, 0)]
    with pytest.raises(NotFound):
        document.call("RemovePages", pages=ids[:2])  # a repeat, by ids, removes nothing
    with pytest.raises(NotFound):
        document.confirm(ids[1], "from another tab")

    document.call("MovePages", 2, to=1)
    for page_id in ids[1:3][::order]:
        api.call("RestoreFromTrash", item_id=page_id)
    pages = document.pages()
    assert [page.id for page in pages] == [ids[3], *ids[:3]]
    assert (pages[2].text, pages[2].verified, pages[3].flag) == ("quillwort", True, "Torn")
    assert document.text(1) == "page 1\nquillwort"
    assert not document.call("UndoPage", ids[1]).verified


def test_a_page_cannot_return_to_a_document_that_is_in_the_trash(api):
    document = api.add(2)
    page_id = document.pages()[0].id
    with pytest.raises(WrongState, match="Delete the document"):
        document.call("RemovePages", pages=["1", "2"])
    document.call("RemovePages", pages=["1"])
    document.call("DeleteDocument")
    with pytest.raises(WrongState, match=document.id):
        api.call("RestoreFromTrash", item_id=page_id)


@pytest.mark.parametrize("by", ["emptying", "time"])
def test_what_leaves_the_trash_leaves_no_rows_or_files(api, deployment, workspace, monkeypatch, by):
    monkeypatch.setattr(deletion, "PAGES_AT_ONCE", 2)
    gone, kept = api.add(5), api.add(2)
    removed = kept.pages()[0]
    gone.call("DeleteDocument")
    kept.call("RemovePages", pages=["1"])
    kept.settle()
    if by == "time":
        deployment.run(sweep.sweep(deployment.store, time.time()))
        assert len(in_trash(api)) == 2
        monkeypatch.setattr(trash, "KEPT_SECONDS", 0)
        deployment.run(sweep.sweep(deployment.store, time.time()))
    else:
        emptied = api.call("EmptyTrash")
        assert (emptied.documents, emptied.pages) == (1, 1)
    assert (in_trash(api), deployment.blob_keys(f"{workspace}/{gone.id}/")) == ([], [])
    assert not [key for key in deployment.blob_keys(f"{workspace}/{kept.id}/") if removed.image_hash in key]
    assert deployment.rows(select(Page.document_id).where(Page.document_id.in_([gone.id, kept.id]))) == [kept.id]
    indexed = select(func.count(SearchTerm.page_id.distinct())).filter_by(workspace=workspace)
    assert deployment.rows(indexed) == [1]
