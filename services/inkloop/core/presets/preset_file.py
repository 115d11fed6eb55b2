"""Presets as YAML: reading one with the lines of its faults, and writing one back."""

import io
import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.scalarstring import walk_tree

from inkloop.core import limits
from inkloop.core.errors import BadInput, InvalidField, TooLarge
from inkloop.core.presets.preset import Preset
from inkloop.core.presets.preset_steps import OPTIONS
from inkloop.core.text.normal_forms import normalised

LOOK_ALIKES = {"\t": "a tab", "\xa0": "a no-break space"}


@cache
def built_in() -> dict[str, Preset]:
    folder = files(__package__) / "built_in"
    return {(preset := parse(file.read_text("utf-8"))).name: preset for file in folder.iterdir()}


def parse(text: str) -> Preset:
    if len(text.encode()) > limits.PRESET_BYTES:
        raise TooLarge(f"A preset has at most {limits.PRESET_BYTES:,} bytes. Shorten it.")
    try:
        loaded = _load(normalised("NFC", text))
        if not isinstance(loaded, dict):
            raise ValueError("the file must hold fields such as `name: letters`")
        return Preset.model_validate(json.loads(_as_json(loaded)))
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise refusal(error, text) from None


def _load(text: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    try:
        if (root := yaml.compose(text)) is None:
            return None
        _check_expansion(root)
        return yaml.constructor.construct_document(root)
    except (AssertionError, LookupError, OverflowError):  # ruamel.yaml does not check these itself
        raise ValueError("a tag, an escape or the %YAML version is not valid") from None


def _check_expansion(root: Node) -> None:
    """Before anything is built, since merging copies what its aliases name."""
    waiting, size = [root], 0
    while waiting:
        node = waiting.pop()
        if (size := size + len(node.value)) > 2 * limits.PRESET_BYTES:
            raise ValueError("its aliases make it too large")
        if isinstance(node, MappingNode | SequenceNode):
            waiting += [child for pair in node.value for child in pair] if isinstance(node, MappingNode) else node.value


def refusal(error: Exception, text: str) -> BadInput:
    return BadInput(f"The preset cannot be used: {explain(error, text)}")


def explain(error: Exception, text: str = "") -> str:
    """With `text`, the YAML that was read, each fault has its line."""
    root = YAML(typ="safe", pure=True).compose(text) if isinstance(error, InvalidField | ValidationError) else None
    if isinstance(error, InvalidField):
        return _placed(root, error.keys, str(error))
    if isinstance(error, ValidationError):
        faults = [(fault["loc"], fault.get("ctx", {}).get("error") or fault["msg"]) for fault in error.errors()[:5]]
        return "; ".join(_placed(root, (*keys, *getattr(fault, "keys", ())), str(fault)) for keys, fault in faults)
    if isinstance(error, MarkedYAMLError) and error.problem_mark:
        line = error.problem_mark.line
        nearby = "".join(text.split("\n")[max(line - 1, 0) : line + 1])
        hints = [
            f" (there is {name} here; use spaces)" for character, name in LOOK_ALIKES.items() if character in nearby
        ]
        return f"line {line + 1}: {error.problem}{''.join(hints)}"
    return " ".join(str(error).split())


def written(preset: Preset, only: str | None = None) -> str:
    """Without what equals its default, and without the pins, which publishing sets."""
    fields = preset.model_dump(mode="json", exclude_defaults=True, exclude={"steps"})
    fields["steps"] = {}
    for name, step in preset.steps.items():
        given = step.options(OPTIONS[step.uses]).model_dump(mode="json", exclude_defaults=True)
        plain = step.model_dump(mode="json", exclude_defaults=True, exclude={"pinned", "given"})
        fields["steps"][name] = {"uses": step.uses, **plain, **({"with": given} if given else {})}
    walk_tree(fields)  # text of several lines becomes a block
    yaml, output = YAML(), io.StringIO()
    yaml.width, yaml.default_flow_style = 120, False
    yaml.dump({only: fields[only]} if only else fields, output)
    return output.getvalue()


def _placed(node: Node | None, keys: Sequence[object], message: str) -> str:
    line = 0
    for key in keys:
        for name, value in node.value if isinstance(node, MappingNode) else ():
            if name.value == key:
                node, line = value, name.start_mark.line + 1
    return ": ".join(filter(None, (f"line {line}" if line else "", ".".join(map(str, keys)), message)))


def _as_json(loaded: dict[str, Any]) -> str:
    """Makes dates text."""
    text = json.dumps(loaded, default=str, allow_nan=False, ensure_ascii=False)
    if "\\u0000" in text:
        raise ValueError("it holds a NUL character")
    text.encode()  # an escape can make half of a character, which nothing can store
    return text
