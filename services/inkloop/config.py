"""The server's configuration: a TOML file, overridden by INKLOOP_ variables (INKLOOP_S3__URL sets `url` in `[s3]`)."""

import os
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from inkloop.core.errors import BadInput
from inkloop.core.learning import TRAIN_AFTER_PAGES
from inkloop.core.ports import DEFAULT_PORTS
from inkloop.core.presets.preset import LOCAL
from inkloop.core.presets.preset_file import explain

OCR_MODELS = {"azure": "prebuilt-read", "mistral": "mistral-ocr-4-0"}  # the defaults
BOUNDS_THE_COST = {
    "max_tokens",
    "max_completion_tokens",
    "n",
    "n_predict",
    "model",
    "messages",
    "max_retries",
    "service_tier",
}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class S3(Section):
    url: str
    bucket: str = "inkloop"
    region: str = "us-east-1"
    access_key: str = ""
    secret_key: SecretStr = SecretStr("")
    public_url: str = ""  # where clients reach the store directly

    @property
    def relay(self) -> bool:
        """Unless they are sent to it, the gateway passes their requests on: not every store guards a signed URL."""
        return not self.public_url


class Price(Section):
    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)


class EngineSettings(Section):
    provider: Literal["anthropic", "openai", "gemini", "openai-compatible", "azure", "mistral", "kraken"]
    model: str = ""
    url: str | None = Field(default=None, pattern="^https?://")
    api_key: SecretStr | None = None
    api_key_env: str | None = None
    usd_per_million_tokens: Price | None = None
    usd_per_page: Decimal | None = Field(default=None, ge=0)
    max_concurrency: int | None = Field(default=None, ge=1)
    ca_file: Path | None = None
    parameters: dict[str, JsonValue] = {}
    image_pixels: int | None = Field(default=None, ge=64, le=8000)  # the long side
    timeout_seconds: float = Field(default=300, gt=0)

    @field_validator("usd_per_million_tokens", mode="before")
    @classmethod
    def _one_price_for_both(cls, given: Any) -> Any:
        return {"input": given, "output": given} if isinstance(given, int | float | str) else given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.provider in OCR_MODELS:
            self.model = self.model or OCR_MODELS[self.provider]
            azure = os.environ.get("AZURE_DOCUMENT_INTELLIGENCE_ENDPOINT")
            self.url = self.url or (azure if self.provider == "azure" else "https://api.mistral.ai")
        if not self.model:
            raise ValueError(
                f"{'a kraken engine' if self.provider == 'kraken' else 'a language model'} needs a `model`"
            )
        if self.provider == "openai-compatible" and not self.url:
            raise ValueError("an openai-compatible engine needs a `url`")
        for name in sorted(self.parameters.keys() & BOUNDS_THE_COST):
            raise ValueError(f"`parameters` cannot set {name}, since the budget relies on it")
        return self


class Addresses(Section):
    """Where the services find one another."""

    ingest: str = f"127.0.0.1:{DEFAULT_PORTS['ingest']}"
    transcribe: str = f"127.0.0.1:{DEFAULT_PORTS['transcribe']}"
    verify: str = f"127.0.0.1:{DEFAULT_PORTS['verify']}"
    export: str = f"127.0.0.1:{DEFAULT_PORTS['export']}"


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INKLOOP_", env_nested_delimiter="__", env_ignore_empty=True)

    host: str = "127.0.0.1"
    database_url: SecretStr | None = None
    nats_url: SecretStr | None = None
    s3: S3 | None = None
    addresses: Addresses = Addresses()
    admin_token: SecretStr | None = Field(default=None, min_length=16)
    service_token: SecretStr | None = Field(default=None, min_length=16)
    operator_token: SecretStr | None = Field(default=None, min_length=16)
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    log_level: Literal["info", "warning", "error"] = "warning"
    engines: dict[str, EngineSettings] = {}
    allowed_hosts: list[str] = []
    presets_folder: Path | None = None
    start_seconds: float = Field(default=0, ge=0)
    slots: int | None = Field(default=None, ge=1)
    local_slots: int | None = Field(default=None, ge=1)
    train_after_pages: int = Field(default=TRAIN_AFTER_PAGES, ge=0)  # 0 trains only when someone asks
    lease_seconds: float = Field(default=30, ge=1)  # long enough to ride out a database restart
    stop_seconds: float = Field(default=20, ge=0)  # under Kubernetes' default of 30

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    def secret(self, name: str) -> str:
        value: SecretStr | None = getattr(self, name)
        if value is None:
            raise missing(name)
        return value.get_secret_value()

    @field_validator("engines")
    @classmethod
    def _local_is_taken(cls, engines: dict[str, EngineSettings]) -> dict[str, EngineSettings]:
        if LOCAL in engines:
            raise ValueError(f"`{LOCAL}` is the built-in engine's name, so choose another")
        return engines


def missing(name: str) -> BadInput:
    variable = "INKLOOP_" + name.upper().replace(".", "__")
    return BadInput(f"This service needs `{name}`. Set it in the --config file, or as {variable}.")


def load(file: Path | None) -> Config:
    try:
        values: dict[str, Any] = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
        return Config(**values)
    except (OSError, ValueError) as error:
        raise BadInput(f"The configuration cannot be used: {explain(error)}") from None
