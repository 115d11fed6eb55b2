"""The browser's rules for lines, which need no browser."""

import json
import subprocess
from pathlib import Path

from google.protobuf.json_format import ParseDict

from inkloop.core import layout_checks
from inkloop.rpc.layouts import layout_of
from inkloop.v1 import transcribe_pb2 as pb
from tests.servers import program

PAGES = 100


def test_no_place_is_shared_lost_or_moved_and_the_server_agrees():
    script = Path(__file__).with_name("random-edits.js")
    done = subprocess.run([program("node"), script, "1", str(PAGES)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == PAGES
    for result in results:
        message = ParseDict(result["layout"], pb.Layout())
        layout = layout_of(message.lines, message.regions)
        layout_checks.check(layout)
        assert layout.text == result["text"]
        assert layout.tidied() == layout
