import asyncio
import json
import os
import signal
import subprocess
import threading

import pytest

from inkloop.cli.inputs import gather
from inkloop.store import images
from tests import scans
from tests.api import eventually
from tests.processes import COMMAND
from tests.servers import free_port


@pytest.fixture
def deployment(small):
    return small


@pytest.fixture
def client(api_shell):
    return api_shell


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def test_each_command_does_its_work(client, tmp_path):
    scan, text = write(tmp_path, {"scan.pdf": scans.pdf(7), "text.txt": "\ufeffWaſſer\r\nzwei\r\n".encode()})
    document = client.run("add", scan, "--budget", "3").strip()
    reading = client.json("page", document, 1, "--wait", "--image", tmp_path / "1.jpg")["reading"]["id"]
    assert (tmp_path / "1.jpg").read_bytes().startswith(b"\xff\xd8")
    client.run("confirm", document, 1, "--reading", reading)
    client.run("confirm", document, 2, "--text-file", text)
    assert client.run("page", document, 2, PYTHONIOENCODING="ascii") == "Waſſer\nzwei\n"
    for words in (("skip", 3), ("skip", 4), ("undo", 4), ("reread", 4), ("pause",), ("budget", 4.5), ("rest",)):
        client.run(words[0], document, *words[1:])
    assert "paused" in client.run("status", document)
    client.run("resume", document)

    status = client.json("status", document, "--wait")
    counts = {state: count for state, count in status["counts"].items() if count}
    assert counts == {"confirmed": 1, "corrected": 1, "skipped": 1, "transcribed": 4}
    assert (status["pages"], status["spent_usd"], status["budget_usd"]) == (7, 0, 4.5)
    assert [revision["action"] for revision in client.json("history", document, 4)] == ["skipped", "undone"]
    client.run("export", document, "-o", tmp_path / "out.dat", "--format", "json")
    assert len(json.loads((tmp_path / "out.dat").read_bytes())["pages"]) == 7
    assert "scan" in client.run("list")
    client.run("remove-pages", document, 2)
    assert "trash restore" in client.attempt("delete", document).stderr
    assert client.json("list") == []
    client.run("trash", "restore", *(item["id"] for item in client.json("trash", "list")))
    assert client.run("page", document, 2) == "Waſſer\nzwei\n"
    client.run("delete", document, "--forever")
    assert client.json("trash", "list") == []


def test_a_file_that_a_document_was_made_from_is_never_replaced(client, tmp_path):
    files = {"scans.pdf": scans.pdf(1), "1.jpg": scans.encoded(1)}
    pdf, jpeg = write(tmp_path, files)
    (link := tmp_path / "link.pdf").symlink_to(pdf)
    document = client.run("add", pdf, jpeg, "--title", "scans").strip()
    for words in (("export", document, "-o", link), ("page", document, 1, "--image", jpeg)):
        assert "was made from" in client.refusal(*words, "--yes")
    assert "was made from" in client.attempt("export", document, "-o", tmp_path, "--format", "pdf").stderr
    assert (pdf.read_bytes(), jpeg.read_bytes()) == tuple(files.values())


@pytest.mark.parametrize(("answer", "is_kept"), [("n", True), ("y", False)])
def test_on_a_terminal_another_file_is_asked_about(client, api, tmp_path, answer, is_kept):
    document = api.add(1)
    (notes,) = write(tmp_path, {"notes.txt": b"my notes"})
    ours, theirs = os.openpty()
    os.write(ours, f"{answer}\n".encode())
    command = [*COMMAND, "export", document.id, "-o", notes]
    subprocess.run(command, env=client.environment, stdin=theirs, stderr=theirs, timeout=60)
    assert b"Replace" in os.read(ours, 1000)
    assert (notes.read_bytes() == b"my notes") == is_kept


def test_ctrl_c_in_add_gives_the_id_of_a_document_that_goes_on(client, api, tmp_path, monkeypatch):
    go_on, put = threading.Event(), images.put

    async def held(*arguments):
        await asyncio.to_thread(go_on.wait, 60)
        await put(*arguments)

    monkeypatch.setattr(images, "put", held)
    adding = client.start("add", *write(tmp_path, {"scan.pdf": scans.pdf(1)}))
    (document,) = eventually(lambda: [found for found in api.call("ListDocuments").documents if found.splitting])
    adding.send_signal(signal.SIGINT)
    printed = adding.stdout.read()
    go_on.set()
    assert (printed, adding.wait()) == (f"{document.id}\n", 130)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"words", "not a PDF"), (scans.pdf(2)[:400], "scan.pdf"), (scans.encoded(1)[:-600], "scan.pdf")],
    ids=["empty", "not a document", "truncated PDF", "truncated JPEG"],
)
def test_a_bad_file_gets_one_line_and_leaves_nothing(client, tmp_path, content, cause):
    scan, output = write(tmp_path, {"scan.pdf": content, "out.txt": b"earlier work"})
    assert cause in client.refusal("add", scan)
    assert cause in client.refusal("transcribe", scan, "-o", output)
    assert (client.json("list"), output.read_bytes()) == ([], b"earlier work")


def test_other_mistakes_get_one_line(client, tmp_path):
    files = {"scan.pdf": scans.pdf(2), "empty.txt": b"\n", "old.txt": "é".encode("latin-1"), "bad.toml": b"slot = 1"}
    scan, empty, old, config = write(tmp_path, files)
    document = client.run("add", scan).strip()
    assert "from 1 to 2" in client.refusal("page", document, 3, "--wait")
    assert "from 1 to 2" in client.refusal("skip", document, -1)
    assert "inkloop list" in client.refusal("status", "nothing")
    assert "no file or folder" in client.refusal("add", tmp_path / "missing")
    assert "is empty" in client.refusal("confirm", document, 1, "--text-file", empty)
    assert "UTF-8" in client.refusal("confirm", document, 1, "--text-file", old)
    assert "No such file" in client.refusal("confirm", document, 1, "--text-file", tmp_path / "missing")
    assert "--text-file" in client.refusal("confirm", document, 1)
    assert "txt, json, csv" in client.refusal("export", document, "-o", tmp_path / "out.wav")
    assert "no folder" in client.refusal("export", document, "-o", tmp_path / "missing" / "out.txt")
    assert "INKLOOP_TOKEN" in client.refusal("list", INKLOOP_TOKEN="wrong")
    assert "inkloop up" in client.refusal("list", INKLOOP_SERVER=f"127.0.0.1:{free_port()}")
    assert "inkloop up" in client.refusal("list", INKLOOP_SERVER="")
    assert "slot" in client.refusal("up", "--config", config)
    assert "INKLOOP_DATABASE_URL" in client.refusal("serve", "verify")


def test_up_refuses_a_folder_or_port_that_is_in_use(shell, tmp_path):
    port = shell.up("--sample").link.split(":")[2].partition("/")[0]
    assert [document["title"] for document in shell.json("list")] == ["Sample"]
    assert "already running" in shell.refusal("up", "--port", 0)
    assert "--port" in shell.refusal("up", "--port", port, "--data", tmp_path / "other")


def test_a_folder_gives_its_scans_in_natural_order_and_names_what_it_leaves(tmp_path, capsys):
    names = ["10.jpg", "2.JPG", "notes.txt", ".DS_Store", "Thumbs.db", "__MACOSX/._2.JPG", "more/1.png"]
    write(tmp_path, {name: b"words" if name == "notes.txt" else scans.encoded(1) for name in names})
    (upload,) = gather([tmp_path], each=False)
    assert list(upload.files) == ["2.JPG", "10.jpg", "more/1.png"]
    (left_out,) = capsys.readouterr().err.splitlines()
    assert "notes.txt" in left_out


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        (["1.jpg", "10.jpg", "2.jpg"], ["1.jpg", "2.jpg", "10.jpg"]),
        (["cover.jpg", "body.jpg"], ["cover.jpg", "body.jpg"]),
    ],
)
def test_a_wildcards_files_are_sorted_and_typed_ones_are_not(tmp_path, given, taken):
    (upload,) = gather(write(tmp_path, dict.fromkeys(given, scans.encoded(1))), each=False)
    assert list(upload.files) == taken


def test_each_makes_a_document_of_every_pdf_and_subfolder(client, tmp_path):
    write(tmp_path / "box", {"a.pdf": scans.pdf(2), "b/1.jpg": scans.encoded(1), "c.pdf": scans.pdf(1)[:300]})
    result = client.attempt("add", tmp_path / "box", "--each")
    assert result.returncode != 0
    assert "c.pdf" in result.stderr
    assert [(it["id"], it["title"]) for it in client.json("list")] == list(
        zip(result.stdout.split(), "ab", strict=True)
    )


def test_pages_are_added_turned_split_and_moved(client, tmp_path):
    inside = {"1.jpg": scans.encoded(1), "1.txt": b"typed long ago", "notes.doc": b"x"}
    later = {"2.tif": scans.encoded(2, "TIFF"), "2.xml": scans.alto({"a": (5, 5, 40, 20)}), "3.txt": b"b"}
    box, more, text, stray = write(tmp_path, {"box.zip": scans.zipped(inside), **later})
    added = client.attempt("add", box, "--transcriptions", "verified")
    document = added.stdout.strip()
    assert "box.zip/notes.doc" in added.stderr
    client.run("add", more, text, "--to", document)
    for words in (("rotate", 2, -90), ("move", 2, 1), ("split", 1, "--gutter", 0.25)):
        client.run(words[0], document, *words[1:])
    pages = [client.json("page", document, number) for number in (1, 3)]
    assert [(it["width"], it["text"], it["verified"]) for it in pages] == [
        (40, "a", False),
        (120, "typed long ago", True),
    ]
    refused = client.attempt("add", stray, "--to", document)
    assert (refused.returncode, "3.txt: no scan has its name" in refused.stderr) == (2, True)
