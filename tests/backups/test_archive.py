import io
import random
import tarfile

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from inkloop.backup import archive, restoring, schema
from inkloop.core.errors import BadInput, WrongState
from inkloop.store.tables import Record

ENTRIES = [("blobs/a/b/c/é" + "long" * 40, random.Random(1).randbytes(3000)), ("blobs/empty", b""), ("rows/t/1", b"[]")]


def written(entries=ENTRIES, revision="0001"):
    writer = archive.Writer(stream := io.BytesIO(), revision)
    for entry in entries:
        writer.add(*entry)
    writer.finish()
    return stream.getvalue()


def read(content):
    reader = restoring.opened(io.BytesIO(content))
    entries = [(f"{it.kind}/{it.name}", it.content) for it in reader.take("blobs", "rows")]
    reader.finish()
    return entries


WHOLE = written()
TAR = zstandard.ZstdDecompressor().decompressobj().decompress(WHOLE)


def test_it_is_read_back_and_is_a_plain_tar():
    assert read(WHOLE) == ENTRIES
    with tarfile.open(fileobj=io.BytesIO(TAR)) as tar:
        assert tar.getnames() == ["inkloop.json", *dict(ENTRIES), "end"]


@given(st.integers(0, len(WHOLE) - 1))
def test_one_that_is_cut_anywhere_is_refused(length):
    with pytest.raises(BadInput):
        read(WHOLE[:length])


@given(st.booleans(), st.data())
def test_no_changed_bit_changes_what_is_read(before_compression, data):
    damaged = bytearray(TAR if before_compression else WHOLE)
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    try:
        entries = read(zstandard.compress(damaged) if before_compression else damaged)
    except BadInput:
        return
    assert entries == ENTRIES


def test_one_that_lacks_an_entry_is_refused():
    with tarfile.open(fileobj=io.BytesIO(TAR)) as tar:
        starts = [it.offset for it in tar]
    for start, end in zip(starts[1:], [*starts[2:], len(TAR)], strict=True):
        with pytest.raises(BadInput, match="cut short or damaged"):
            read(zstandard.compress(TAR[:start] + TAR[end:]))


def test_a_newer_format_or_schema_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", archive.FORMAT + 1)
        newer_format = written()
    for newer in (newer_format, written(revision="9999")):
        with pytest.raises(WrongState, match="newer inkloop"):
            read(newer)


def test_it_covers_every_table_and_none_has_a_sequence_to_be_left_behind():
    assert schema.tables(schema.revisions()[0]).keys() == Record.metadata.tables.keys()
    assert [name for name, table in Record.metadata.tables.items() if table.autoincrement_column is not None] == []
