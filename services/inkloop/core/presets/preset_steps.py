"""One step of a preset, as it is written."""

import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, field_validator, model_validator

from inkloop.core.errors import InvalidField
from inkloop.core.presets.strict import Name, Strict

ITEM = re.compile(r"\$\{\{\s*item\s*\}\}")
MOST_ITEMS = 1000

Names = Annotated[tuple[Name, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
Languages = Annotated[tuple[Annotated[str, Field(pattern="^[a-z]{2,3}$")], ...], Field(min_length=1, max_length=10)]
Kind = TypeVar("Kind", bound=Strict)


class Instructions(Strict):
    instructions: str = ""  # after the preset's own


class Enrich(Instructions):
    fields: dict[str, str] = Field(min_length=1)  # each with what it is to hold


class CheckConfidence(Strict):
    at_least: float = Field(default=0.9, gt=0, le=1)
    review_first: bool = False


class CleanUp(Strict):
    join_hyphens: bool = True
    reflow: bool = True


class TypedFields(Strict):
    fields: dict[str, Literal["number", "date"]] = Field(
        default={}
    )  # beside those that the record schema gives a type or format


class Normalise(TypedFields):
    languages: Languages = ("en", "de", "fr", "es", "it", "nl", "pt")
    date_order: Literal["DMY", "MDY"] | None = None
    decimal_mark: Literal[".", ","] | None = None


class SpellCheck(Strict):
    languages: Languages


class Child(Strict):
    name: Name
    version: int | None = Field(default=None, ge=1, lt=2**31)


OPTIONS: dict[str, type[Strict]] = {
    "read": Instructions,
    "compare": Strict,
    "check-confidence": CheckConfidence,
    "spell-check": SpellCheck,
    "clean-up": CleanUp,
    "repair-numbers": TypedFields,
    "normalise": Normalise,
    "extract": Instructions,
    "enrich": Enrich,
    "join": Strict,
    "preset": Child,
    "verify": Strict,
}
WITH_ENGINE = ("read", "extract", "enrich")
BEFORE_VERIFYING = ("read", "compare", "check-confidence", "spell-check", "verify")
FANS_OUT = {"lines": ("extract",), "records": ("enrich",), "list": ("read", "extract")}


class Step(Strict):
    uses: str = "read"
    engine: str | None = None
    needs: Names = ()
    input: Names = ()
    draft: Name | None = None
    fallback_for: Name | None = None
    condition: str | None = Field(default=None, alias="if")
    for_each: (
        Literal["lines", "records"] | Annotated[tuple[str, ...], Field(min_length=1, max_length=MOST_ITEMS)] | None
    ) = None
    given: dict[str, JsonValue] = Field(default={}, alias="with", validate_default=True)
    retries: int = Field(default=2, ge=0, le=10)
    timeout_seconds: float | None = Field(default=None, gt=0, le=86_400)
    pinned: str | None = None  # a child preset's hash, set when this one is published

    @field_validator("uses")
    @classmethod
    def _is_known(cls, uses: str) -> str:
        if uses not in OPTIONS:
            raise ValueError(f"there is no kind of step {uses[:40]!r}. Choose from: {', '.join(OPTIONS)}")
        return uses

    @field_validator("condition", mode="before")
    @classmethod
    def _without_braces(cls, given: Any) -> Any:
        text = str(given).lower() if isinstance(given, bool) else given
        return re.sub(r"(?s)^\s*\$\{\{(.*)\}\}\s*$", r"\1", text).strip() if isinstance(text, str) else text

    @field_validator("given")
    @classmethod
    def _with_defaults(cls, given: dict[str, JsonValue], info: ValidationInfo) -> dict[str, JsonValue]:
        return OPTIONS[info.data["uses"]].model_validate(given).model_dump(mode="json") if "uses" in info.data else {}

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.engine and self.uses not in WITH_ENGINE:
            raise InvalidField(f"a {self.uses} step has no engine", "engine")
        if self.draft and self.uses != "read":
            raise InvalidField("only a read step takes a draft. Use `input`", "draft")
        if self.uses == "verify" and (self.condition or self.fallback_for):
            raise InvalidField("any page can be verified, so this step has no `if` or `fallback_for`")
        over = "list" if isinstance(self.for_each, tuple) else self.for_each
        if over and self.uses not in FANS_OUT[over]:
            raise InvalidField(
                f"only {' and '.join(FANS_OUT[over])} steps fan out over {'a list' if over == 'list' else over}",
                "for_each",
            )
        if over != "list" and self.for_item("") != self:
            raise InvalidField("`${{ item }}` needs a list in `for_each`")
        return self

    @property
    def waits_for(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (*self.needs, *self.input, self.draft, self.fallback_for))))

    @property
    def engines(self) -> set[str]:
        items = self.for_each if isinstance(self.for_each, tuple) else ("",)
        return {self.for_item(item).engine or "" for item in items} - {""}

    def options(self, kind: type[Kind]) -> Kind:
        return kind.model_validate(self.given)

    def for_item(self, item: str) -> "Step":
        def filled(value: Any) -> Any:
            return ITEM.sub(lambda _: item, value) if isinstance(value, str) else value

        given = {name: filled(value) for name, value in self.given.items()}
        return self.model_copy(update={"engine": filled(self.engine), "given": given})
