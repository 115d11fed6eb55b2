"""Verified records, when their document moves to another preset."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core import records
from inkloop.core.errors import BadInput
from inkloop.rpc.messages import to_records


@pytest.fixture
def deployment(small):
    return small


def publish(api, *fields, name="accounts"):
    schema = {"properties": {field: {"type": "string"} for field in fields}, "required": list(fields)}
    schema["additionalProperties"] = False
    api.call("ApplyPreset", yaml=json.dumps({"name": name, "record_schema": schema}))


@pytest.fixture
def ledger(api):
    publish(api, "name", "sum")
    document = api.add(1, preset="accounts")
    document.confirm(1, "Marie 12", records=[{"name": "Marie", "sum": "12"}])
    return document


def row(document):
    return next(csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig"))))


def correct(document, **changes):
    (record,) = to_records(document.call("GetPage", 1).records)
    document.confirm(1, "Marie 12", records=[record | changes])


def test_values_follow_a_rename_there_and_back(api, ledger):
    publish(api, "name", "amount")
    assert ledger.call("SetPreset").renamed_fields == {"sum": "amount"}
    assert (row(ledger)["amount"], row(ledger)["other_fields"]) == ("12", "")
    correct(ledger, name="Maria")
    with pytest.raises(BadInput):
        correct(ledger, unknown="field")
    ledger.call("SetPreset", version=1)
    assert (row(ledger)["name"], row(ledger)["sum"]) == ("Maria", "12")


def test_a_wrongly_guessed_rename_is_taken_back(api, ledger):
    publish(api, "name", "witness")
    ledger.call("SetPreset")
    assert not ledger.call("SetPreset", renamed_fields={"sum": ""}).renamed_fields
    assert (row(ledger)["witness"], row(ledger)["sum"]) == ("", "12")
    correct(ledger, sum="13")
    with pytest.raises(BadInput, match="no longer has"):
        ledger.call("SetPreset", renamed_fields={"name": "witness"})


def test_values_stay_visible_and_correctable_under_a_preset_without_records(ledger):
    ledger.call("SetPreset", preset="plain-text")
    assert list(json.loads(ledger.call("GetGuide").record_schema)["properties"]) == ["name", "sum"]
    correct(ledger, sum="13")
    assert (row(ledger)["name"], row(ledger)["sum"], row(ledger)["records_verified"]) == ("Marie", "13", "yes")


def test_an_approval_counts_across_a_rename(api, ledger):
    ledger.call("UpdateDocument", require_approval=True)
    correct(ledger, sum="14")
    publish(api, "name", "amount")
    ledger.call("SetPreset")
    correct(ledger.seen_by(api.member("second")))
    assert ledger.call("GetPage", 1).verified


NAMES = st.sampled_from("abcde")


@given(st.dictionaries(NAMES, st.integers()), st.dictionaries(NAMES, NAMES))
def test_renaming_loses_no_value(record, names):
    (moved,) = records.renamed([record], names)
    assert sorted(moved.values()) == sorted(record.values())
