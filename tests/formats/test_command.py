from dataclasses import replace

import pytest
from click.testing import CliRunner

from inkloop.cli import exports
from inkloop.core.errors import BadInput
from inkloop.v1.ingest_pb2 import Document
from tests.api import Api


@pytest.mark.parametrize(("name", "format_name"), [("a.XML", "tei"), ("a.md", "md"), ("a.pdf", "pdf")])
def test_the_ending_tells_the_format(name, format_name, tmp_path):
    assert exports.choose_format(tmp_path / name, None) == format_name


def test_a_zip_needs_its_format_named(tmp_path):
    with pytest.raises(BadInput, match=r"page or transkribus or alto.*--format"):
        exports.choose_format(tmp_path / "a.zip", None)


def test_titles_give_safe_and_distinct_names():
    titles = ["../a/b: c?", "Diary", "diary", "Diary-id1", "NUL", "..", "é" * 200]
    documents = [Document(id=f"id{number}", title=title) for number, title in enumerate(titles)]
    stems = ["a-b- c", "Diary-id1", "diary-id2", "Diary-id1-id3", "_NUL", "id5", "é" * 80]
    assert exports.file_names(documents, "alto") == [f"{stem}.alto.zip" for stem in stems]


def test_one_document_that_fails_does_not_stop_the_others(small, workspace, tmp_path, monkeypatch):
    Api(small.server).call("CreateWorkspace", name=workspace)
    api = Api(replace(small.server, workspace=workspace))
    monkeypatch.setattr(exports, "Client", lambda: api)
    api.add(1, title="Untouched")
    api.add(2, title="Diary").confirm(2, "Rain")
    api.add(1, title="Untouched too")
    words = ["--all", "-o", str(tmp_path / "out"), "--format", "txt", "--verified-only"]
    result = CliRunner().invoke(exports.export, words)
    assert "2 of 3 documents were not exported" in str(result.exception)
    assert "Untouched.txt: No page of the document is verified" in result.stderr
    assert {it.name: it.read_text() for it in (tmp_path / "out").iterdir()} == {
        "Diary.txt": "[Page 2: verified]\nRain\n\n"
    }
