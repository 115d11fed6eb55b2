"""The server's configuration: a TOML file, overridden by INKLOOP_ variables (INKLOOP_S3__URL sets `url` in `[s3]`)."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from inkloop.core.errors import BadInput
from inkloop.core.presets import DEFAULT_ENGINE, explain
from inkloop.rpc.address import DEFAULT_PORTS


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class S3(Section):
    url: str
    bucket: str = "inkloop"
    region: str = "us-east-1"
    access_key: str = ""
    secret_key: SecretStr = SecretStr("")
    public_url: str = ""  # where clients reach the store, if not at `url`
    relay: bool = False  # clients cannot reach the store at all, so the gateway passes their requests on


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
    allowed_hosts: list[str] = []
    presets_folder: Path | None = None
    start_seconds: float = Field(default=0, ge=0)
    slots: int | None = Field(default=None, ge=1)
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

    def engine_names(self) -> set[str]:
        return {DEFAULT_ENGINE}


def missing(name: str) -> BadInput:
    variable = "INKLOOP_" + name.upper().replace(".", "__")
    return BadInput(f"This service needs `{name}`. Set it in the --config file, or as {variable}.")


def load(file: Path | None) -> Config:
    try:
        values: dict[str, Any] = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
        return Config(**values)
    except (OSError, ValueError) as error:
        raise BadInput(f"The configuration cannot be used: {explain(error)}") from None
