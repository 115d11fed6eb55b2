"""A step's `if`, in CEL, and what it can see."""

import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

LONGEST = 500
_REFERENCE = re.compile(r"""\b(steps|page)((?:\s*(?:\.\s*\w+|\[\s*["'][^"']*["']\s*\]))*)(-\w)?|"[^"]*"|'[^']*'""")
_LOOP = re.compile(r"\.\s*(all|exists\w*|map|filter|transform\w*)\s*\(")


@dataclass(frozen=True)
class Outputs:
    """Of a step. The defaults stand for one that gave nothing: unknown confidence is not high confidence."""

    confidence: float = 0.0
    doubtful: float = 1.0
    in_doubt: bool = True
    lines: int = 0
    words: int = 0
    records: int = 0
    changes: int = 0


@dataclass(frozen=True)
class PageFacts:
    number: int = 1
    label: str = ""
    width: int = 1
    height: int = 1


def seen(status: str, outputs: Outputs) -> dict[str, Any]:
    return {"status": str(status), **vars(outputs)}


def holds(condition: str, steps: Mapping[str, Mapping[str, Any]], page: PageFacts) -> bool:
    """Raises ValueError with the reason."""
    try:
        result = _compiled(condition).execute({"steps": steps, "page": asdict(page)})
    except Exception as error:
        raise ValueError(
            re.split(r"\n|\. CEL| expecting ", str(error).rpartition("ERROR: <input>:")[2])[0][:200]
        ) from None
    if not isinstance(result, bool):
        raise ValueError("it is neither true nor false")
    return result


def check(condition: str, earlier_steps: Collection[str]) -> None:
    """Evaluating skips what `&&` and `||` do not need, so references are also checked one by one."""
    if len(condition) > LONGEST or _LOOP.search(condition):
        raise ValueError(f"a condition has at most {LONGEST} characters, and no loop")
    steps = dict.fromkeys(earlier_steps, seen("done", Outputs(0.5, 0.5, True, 7, 11, 13, 17)))
    for root, keys, hyphen in _REFERENCE.findall(condition):
        known: Any = {"steps": steps, "page": asdict(PageFacts())}.get(root, {})
        for key in re.findall(r"[\w-]+", keys):
            if not isinstance(known, dict) or key not in known:
                choices = ", ".join(known) if isinstance(known, dict) and known else "nothing"
                hint = ". A name with a hyphen is written steps['a-b']" if hyphen else ""
                what = "it waits for no step" if known is steps else "there is no output"
                raise ValueError(f"{what} {key!r}. It can see: {choices}{hint}")
            known = known[key]
    holds(condition, steps, PageFacts())
    if unknown := set(_compiled(condition).variables()) - {"steps", "page"}:
        raise ValueError(f"there is no {min(unknown)!r}. It can see `steps` and `page`")


@lru_cache(maxsize=256)
def _compiled(condition: str) -> Any:
    import cel  # slow to import, and most presets have no condition

    return cel.compile(condition)
