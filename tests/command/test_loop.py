"""The whole loop with the real engine, in real processes."""

import json
import signal

import psutil
import pytest
import tomli_w
from PIL import Image

from inkloop.core.text.scoring import errors
from inkloop.rpc.address import Server
from inkloop.sample import PAGES
from tests import deployments, normal_priority
from tests.api import Api, Doc, eventually
from tests.local_engine import typeset
from tests.servers import free_port

# A spelling that no engine could know, so that only learning can produce it.
TRUTHS = [text.replace("s", "ſ") for text in PAGES]


def error_rate(shown, truth):
    distance, length = errors(shown, truth)
    return distance / length


def verify(shell, document, number, tmp_path):
    shown = shell.run("page", document, number, "--wait")
    (tmp_path / "truth.txt").write_text(TRUTHS[number - 1], encoding="utf-8")
    shell.run("confirm", document, number, "--text-file", tmp_path / "truth.txt")
    return shown


def exported_texts(shell, document, tmp_path):
    shell.run("export", document, "-o", tmp_path / "out.json")
    return [page["text"] for page in json.loads((tmp_path / "out.json").read_bytes())["pages"]]


def test_transcribe_turns_a_pdf_into_text(shell, sample, tmp_path):
    first, second = (Image.open(file) for file in sorted(sample.iterdir())[:2])
    first.save(tmp_path / "scan.pdf", save_all=True, append_images=[second], resolution=200)
    result = shell.attempt("transcribe", tmp_path / "scan.pdf", "-o", tmp_path / "out.txt")
    assert (result.returncode, result.stdout) == (0, "")
    (progress,) = result.stderr.splitlines()
    assert "2/2 pages" in progress
    expected = f"[Page 1: not verified] {PAGES[0]} [Page 2: not verified] {PAGES[1]}"
    assert error_rate((tmp_path / "out.txt").read_text(encoding="utf-8"), expected) < 0.1
    assert not (tmp_path / "data").exists()


def test_up_learns_and_carries_on_after_sigkill(shell, sample, tmp_path):
    server = shell.up()
    document = shell.run("add", sample).strip()
    assert "ſ" not in verify(shell, document, 1, tmp_path)
    verify(shell, document, 2, tmp_path)
    children = psutil.Process(server.pid).children(recursive=True)
    server.kill()
    server.wait()
    eventually(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert "inkloop up" in shell.refusal("list")

    server = shell.up()
    assert [shell.json("page", document, number)["text"] for number in (1, 2)] == TRUTHS[:2]
    assert "ſ" in verify(shell, document, 3, tmp_path)
    for number in (3, 2, 1):
        shell.run("undo", document, number)
    assert "ſ" not in shell.run("page", document, 4, "--wait")
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0


@pytest.mark.slow
def test_five_processes_lose_nothing_when_a_transcriber_is_killed(shell, sample, tmp_path, postgres, nats, seaweedfs):
    ports = {name: free_port() for name in ("gateway", "ingest", "verify", "export")}
    addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items() if name != "gateway"}
    servers = deployments.cluster_settings(postgres, nats, seaweedfs)
    settings = deployments.settings(**servers, addresses=addresses, slots=1, lease_seconds=5)
    (tmp_path / "inkloop.toml").write_text(tomli_w.dumps(settings))
    server = Server(f"http://127.0.0.1:{ports['gateway']}", settings["admin_token"])
    shell.environment |= {"INKLOOP_SERVER": server.url, "INKLOOP_TOKEN": server.token}
    processes = [
        shell.start("serve", name, "--port", port, "--config", tmp_path / "inkloop.toml")
        for name, port in [("transcribe", 0), ("transcribe", 0), *ports.items()]
    ]
    assert all("listening" in process.stdout.readline() for process in processes)

    document = shell.run("add", sample).strip()
    watched = Doc(Api(server), document)
    eventually(lambda: watched.get().counts["transcribing"] == 2, 120)
    processes[0].kill()

    shown = [verify(shell, document, number, tmp_path) for number in range(1, len(TRUTHS) + 1)]
    assert error_rate(shown[-1], TRUTHS[-1]) < error_rate(shown[0], TRUTHS[0]) / 2
    assert shell.json("status", document, "--wait")["state"] == "done"
    assert exported_texts(shell, document, tmp_path) == TRUTHS


def test_named_columns_make_records_and_a_page_without_writing_is_blank(shell, tmp_path):
    rows = [("12", "wheat flour"), ("14", "lamp oil"), ("20", "salt"), ("21", "nails")]
    typeset.draw([(40 + 200 * x, 40 + 50 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]).save(
        tmp_path / "1.png"
    )
    stained = typeset.draw([])
    stained.paste(90, (0, 0, 40, 760))
    stained.save(tmp_path / "2.png")
    (tmp_path / "table.yaml").write_text("name: table\ncolumns: [day, goods]")
    shell.run("transcribe", tmp_path, "-o", tmp_path / "out.json", "--preset", tmp_path / "table.yaml")
    table, blank = json.loads((tmp_path / "out.json").read_bytes())["pages"]
    assert (table["records"], blank["state"]) == ([{"day": day, "goods": goods} for day, goods in rows], "blank")


@pytest.mark.slow
def test_hand_train_trains_the_real_recogniser_and_reports_its_trial(shell, tmp_path):
    texts = [typeset.prose("en", 4, seed, width=14) for seed in range(4)]
    (scans := tmp_path / "scans").mkdir()
    for number, lines in enumerate(texts, 1):
        typeset.draw(typeset.column(lines), (300, 320)).save(scans / f"{number}.png")
    shell.up(program=normal_priority.COMMAND)
    document = shell.run("add", scans).strip()
    shell.run("status", document, "--wait")
    assert "needs 4 verified pages" in shell.refusal("hand", "train", document)
    for number, lines in enumerate(texts, 1):
        (tmp_path / "truth.txt").write_text("\n".join(lines))
        shell.run("confirm", document, number, "--text-file", tmp_path / "truth.txt")

    result = shell.attempt("hand", "train", document, "--wait")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "On pages that it did not see" in result.stderr.splitlines()[-1]
    training = shell.json("status", document)["training"]
    assert training["steps_done"] == training["steps"] > 0
    assert (training["state"], training["in_use"], training["cer_after"] < 0.1) == ("lost", False, True)
