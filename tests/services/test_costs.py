"""What must not grow with the size of an archive, counted in statements and locks."""

from contextlib import contextmanager

import pytest
from sqlalchemy import event, func, select

from inkloop.core.roles import Role
from inkloop.documents import schedule
from inkloop.rpc.access import _caller
from inkloop.store.tables import Document, Task


@pytest.fixture
def deployment(small):
    return small


@contextmanager
def statements(deployment):
    """Those of the test's own calls, and not of the workers."""
    seen, database = [], deployment.store.database

    def note(connection, cursor, statement, *_):
        if (who := _caller.get(None)) and who.role == Role.ADMIN:
            seen.append(statement)

    for engine in (database.reader, database.writer):
        event.listen(engine.sync_engine, "before_cursor_execute", note)
    yield seen
    for engine in (database.reader, database.writer):
        event.remove(engine.sync_engine, "before_cursor_execute", note)


def count(deployment, act):
    with statements(deployment) as seen:
        act()
    assert seen
    return len(seen)


def test_a_list_takes_as_many_statements_for_many_documents_as_for_one(api, deployment):
    api.call("CreateDocument", title="Été")
    for_one = count(deployment, lambda: api.call("ListDocuments"))
    for number in range(11):
        api.call("CreateDocument", title=f"Volume {number}")
    assert count(deployment, lambda: api.call("ListDocuments")) == for_one


def test_a_confirmation_costs_the_same_with_followers_and_refits_none_of_them(api, deployment, script):
    def cost(document):
        return count(deployment, lambda: document.confirm(1, "quillwort"))

    alone, followed = api.add(1), api.add(1)
    followers = [api.add(1, like=followed.id) for _ in range(3)]
    assert cost(followed) == cost(alone)
    for document in (alone, followed, *followers):
        document.settle()
    assert script.refits == 2
    assert followers[0].text(1) == "page 1\nquillwort"


def test_reading_takes_no_write_lock(api, deployment):
    document = api.add(1)
    document.call("GetPage", 1)  # its reading is now marked as seen
    with statements(deployment) as seen:
        for wait in (False, True):
            document.call("GetPage", 1, wait=wait)
        api.call("ListPresets")
        api.call("GetPreset", name="letters")
    assert "BEGIN" in seen and "BEGIN IMMEDIATE" not in seen


def test_an_export_that_waits_to_expire_costs_claims_nothing(api, deployment):
    document = api.add(1)
    document.export("txt")
    assert deployment.rows(select(Task.kind).filter_by(document_id=document.id)) == ["expire"]
    assert deployment.rows(select(Document.has_tasks).filter_by(id=document.id)) == [False]


def test_the_rest_is_queued_a_few_pages_at_a_time_and_all_are_read(api, deployment, monkeypatch):
    monkeypatch.setattr(schedule, "REST_AT_ONCE", 3)
    document = api.add(20)
    document.call("SetPace", max_concurrency=1, window=1)
    document.call("PauseDocument")
    assert document.call("TranscribeRest").queued == document.get().counts["pending"] + 3
    assert deployment.rows(select(func.count()).where(Task.document_id == document.id)) == [3]
    document.call("ResumeDocument")
    assert document.settle().counts["transcribed"] == 20
