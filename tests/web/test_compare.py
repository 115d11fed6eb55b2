"""The history's comparison of two texts."""

import subprocess
from pathlib import Path

from tests.servers import program

COMPARE = Path(__file__).parents[2] / "services/inkloop/web/verify/layout/compare.js"
SCRIPT = f"""
import {{ compared }} from "{COMPARE.as_uri()}";
const before = Array.from({{ length: 10000 }}, (_, index) => (index % 2 ? "and" : `word${{index}}`));
const after = before.toSpliced(9000, 1).toSpliced(20, 0, "new");
console.log(compared(before, after).flatMap(({{ tag, text }}) => (tag === "span" ? [] : `${{tag}} ${{text}}`)).join());
"""


def test_a_long_text_shows_only_what_changed():
    printed = subprocess.check_output([program("node"), "--input-type=module", "--eval", SCRIPT], text=True)
    assert printed.strip() == "ins new,del word9000"
