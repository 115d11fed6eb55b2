"""The client in the docs, with nothing of inkloop but its protos."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests import scans

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("deployment", ["small", "relayed"], indirect=True)
def test_it_takes_a_scan_to_verified_text_through_one_address(api, tmp_path):
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    protos = [str(file.relative_to(ROOT)) for file in ROOT.glob("proto/inkloop/v1/*.proto")]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", "-Iproto", *outputs, *protos], cwd=ROOT, check=True)
    (tmp_path / "diary.pdf").write_bytes(scans.pdf(2))
    environment = {
        "INKLOOP_SERVER": api.server.url,
        "INKLOOP_TOKEN": api.member("ann", "owner").server.token,
        "PYTHONPATH": f"{tmp_path}:{sysconfig.get_path('purelib')}",
    }
    # -S hides the installed inkloop.
    command = [sys.executable, "-S", ROOT / "docs" / "client.py", tmp_path / "diary.pdf"]
    run = subprocess.run(command, input="Dear Sir\n\n", env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "page 2\nDear Sir" in run.stdout
    (document,) = api.call("ListDocuments").documents
    pages = api.call("ListPages", document_id=document.id).pages
    assert [(page.state, page.verified_by) for page in pages] == [("corrected", "ann"), ("confirmed", "ann")]
    assert pages[0].image_url.startswith("/blobs/")
