"""Presets: how a document's pages are to be read."""

import hashlib
import io
import json
import unicodedata
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from inkloop.core import limits, records
from inkloop.core.errors import BadInput, TooLarge

DEFAULT_PRESET = "plain-text"
LOCAL = "local"

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=63)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Settings(Strict):
    blank_threshold: float = Field(default=6.0, ge=0, le=128)  # 0 turns the check off
    lexicon_words: int = Field(default=100, ge=0, le=2000)
    neighbours: int = Field(default=3, ge=0, le=10)
    example_page: bool = False  # it doubles what images cost
    context_tokens: int = Field(default=8000, ge=0, le=200_000)
    reply_tokens: int = Field(default=8000, ge=16, le=32_000)  # a model's thinking counts too


class Step(Strict):
    uses: Literal["read"] = "read"
    engine: str | None = None
    needs: tuple[Name, ...] = ()
    draft: Name | None = None
    fallback_for: Name | None = None

    @property
    def waits_for(self) -> set[str]:
        return {name for name in (*self.needs, self.draft, self.fallback_for) if name}


class Preset(Strict):
    name: Name
    description: str = ""
    instructions: str = ""
    glossary: dict[str, str] = {}
    columns: tuple[str, ...] = Field(default=(), max_length=100)
    record_schema: dict[str, JsonValue] | None = None
    settings: Settings = Settings()
    steps: dict[Name, Step] = Field(
        default={"draft": Step(engine=LOCAL), "read": Step(draft="draft")}, min_length=1, max_length=30
    )

    @field_validator("glossary", mode="before")
    @classmethod
    def _terms_with_or_without_notes(cls, given: Any) -> Any:
        entries = given if isinstance(given, list) else [given]
        pairs = [pair for entry in entries for pair in (entry if isinstance(entry, dict) else {str(entry): ""}).items()]
        return dict(sorted(((str(term), note or "") for term, note in pairs), key=lambda pair: pair[0]))

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        if self.record_schema is not None:
            records.check_schema(self.record_schema)
        if len(set(self.columns)) < len(self.columns):
            raise ValueError("two columns have the same name")
        for name, step in self.steps.items():
            for unknown in sorted(step.waits_for - self.steps.keys()):
                raise ValueError(f"step {name} names a step {unknown}, and there is none")
        try:
            TopologicalSorter({name: step.waits_for for name, step in self.steps.items()}).prepare()
        except CycleError as cycle:
            raise ValueError(f"these steps wait for one another: {', '.join(cycle.args[1][1:])}") from None
        return self

    @property
    def record_shape(self) -> records.Schema | None:
        """Columns alone make records of texts."""
        if self.record_schema is None and self.columns:
            return {"type": "object", "properties": {name: {"type": "string"} for name in self.columns}}
        return self.record_schema

    def canonical(self) -> str:
        """Defaults are written out, so that a later change of default cannot change a stored version."""
        return json.dumps(self.model_dump(mode="json"), separators=(",", ":"), ensure_ascii=False)

    def engines(self) -> set[str]:
        """The engines that its steps name."""
        return {step.engine for step in self.steps.values() if step.engine}


@cache
def built_in() -> dict[str, Preset]:
    folder = files("inkloop.core") / "built_in"
    return {(preset := parse(file.read_text("utf-8"))).name: preset for file in folder.iterdir()}


def hash_of(canonical: str) -> str:
    return hashlib.sha256(canonical.encode()).hexdigest()


def parse(text: str) -> Preset:
    if len(text.encode()) > limits.PRESET_BYTES:
        raise TooLarge(f"A preset has at most {limits.PRESET_BYTES:,} bytes. Shorten it.")
    try:
        loaded = YAML(typ="safe", pure=True).load(unicodedata.normalize("NFC", text))
        if not isinstance(loaded, dict):
            raise ValueError("the file must hold fields such as `name: letters`")
        return Preset.model_validate_json(_as_json(loaded))
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"The preset cannot be used: {explain(error)}") from None


def _as_json(loaded: dict[str, Any]) -> str:
    """Makes dates text, and stops at aliases that expand without end."""
    written = io.StringIO()
    for piece in json.JSONEncoder(default=str, allow_nan=False, ensure_ascii=False).iterencode(loaded):
        written.write(piece)
        if written.tell() > 2 * limits.PRESET_BYTES:
            raise ValueError("its aliases make it too large")
    if "\\u0000" in written.getvalue():
        raise ValueError("it holds a NUL character")
    return written.getvalue()


def explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        faults = [(".".join(map(str, it["loc"])), it["msg"].removeprefix("Value error, ")) for it in error.errors()[:5]]
        return "; ".join(f"{place}: {fault}" if place else fault for place, fault in faults)
    if isinstance(error, MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    return " ".join(str(error).split())
