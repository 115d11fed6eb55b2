"""Presets: how a document's pages are to be read."""

import hashlib
import json
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inkloop.core import limits
from inkloop.core.errors import BadInput, TooLarge

DEFAULT_PRESET = "plain-text"
DEFAULT_ENGINE = "local"

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=63)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Settings(Strict):
    blank_threshold: float = Field(default=6.0, ge=0, le=128)  # 0 turns the check off


class Step(Strict):
    uses: Literal["read"] = "read"
    engine: str | None = None


class Preset(Strict):
    name: Name
    description: str = ""
    settings: Settings = Settings()
    steps: dict[Name, Step] = Field(default={"read": Step()}, min_length=1, max_length=1)

    def canonical(self) -> str:
        """Defaults are written out, so that a later change of default cannot change a stored version."""
        return json.dumps(self.model_dump(mode="json"), sort_keys=True, separators=(",", ":"), ensure_ascii=False)

    def engines(self) -> set[str]:
        """The engines that its steps name."""
        return {step.engine for step in self.steps.values() if step.engine}


BUILT_IN = {DEFAULT_PRESET: Preset(name=DEFAULT_PRESET, description="Each written line as a line of text")}


def hash_of(canonical: str) -> str:
    return hashlib.sha256(canonical.encode()).hexdigest()


def parse(text: str) -> Preset:
    if len(text.encode()) > limits.PRESET_BYTES:
        raise TooLarge(f"A preset has at most {limits.PRESET_BYTES:,} bytes. Shorten it.")
    try:
        return Preset.model_validate(yaml.safe_load(text))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"The preset cannot be used: {explain(error)}") from None


def explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        faults = error.errors()[:5]
        return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}" for fault in faults)
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    return " ".join(str(error).split())
