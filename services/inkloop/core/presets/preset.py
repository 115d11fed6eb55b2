"""Presets: how a document's pages are to be read."""

import hashlib
import json
from typing import Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from inkloop.core import limits, records
from inkloop.core.errors import InvalidField
from inkloop.core.presets import field_types, step_graph
from inkloop.core.presets.preset_steps import OPTIONS, Step, TypedFields
from inkloop.core.presets.strict import Name, Strict

DEFAULT_PRESET = "plain-text"
LOCAL = "local"


class Settings(Strict):
    blank_threshold: float = Field(default=6.0, ge=0, le=128)  # 0 turns the check off
    lexicon_words: int = Field(default=100, ge=0, le=2000)
    neighbours: int = Field(default=3, ge=0, le=10)
    example_page: bool = False  # it doubles what images cost
    context_tokens: int = Field(default=8000, ge=0, le=200_000)
    reply_tokens: int = Field(default=8000, ge=16, le=32_000)  # a model's thinking counts too


class Preset(Strict):
    name: Name
    description: str = ""
    instructions: str = ""
    glossary: dict[str, str] = Field(default={})
    columns: tuple[str, ...] = Field(default=(), max_length=limits.COLUMNS)
    table: bool = Field(default=False, exclude_if=lambda table: not table)  # so that earlier versions keep their hash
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

    @field_validator("steps", mode="before")
    @classmethod
    def _a_bare_name_reads(cls, given: Any) -> Any:
        return {name: step or {} for name, step in given.items()} if isinstance(given, dict) else given

    @field_validator("steps")
    @classmethod
    def _follow_on(cls, steps: dict[str, Step]) -> dict[str, Step]:
        return step_graph.following_on(steps)

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        if self.record_schema is not None:
            records.check_schema(self.record_schema)
        if len(set(self.columns)) < len(self.columns):
            raise InvalidField("two columns have the same name", "columns")
        step_graph.check(self.steps)
        for name, step in self.steps.items():
            options = step.options(OPTIONS[step.uses])
            if step.uses == "extract" and self.record_shape is None:
                raise InvalidField("an extract step needs the preset's `record_schema`", "steps", name)
            if isinstance(options, TypedFields) and not field_types.typed(self.record_shape, options):
                raise InvalidField("no field is a number or a date. Name some in `with: {fields: ...}`", "steps", name)
        return self

    @property
    def record_shape(self) -> records.Schema | None:
        """Columns alone make records of texts."""
        if self.record_schema is None and self.columns:
            return {"type": "object", "properties": records.text_fields(self.columns)}
        return self.record_schema

    @property
    def extracts(self) -> bool:
        """Whether a step makes its records from the text."""
        return any(step.uses == "extract" for step in self.steps.values())

    def canonical(self) -> str:
        """Defaults are written out, so that a later change of default cannot change a stored version."""
        return json.dumps(self.model_dump(mode="json"), separators=(",", ":"), ensure_ascii=False)


def hash_of(canonical: str) -> str:
    return hashlib.sha256(canonical.encode()).hexdigest()
