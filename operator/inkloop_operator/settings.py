"""The operator's settings, from variables that begin with INKLOOP_OPERATOR_."""

from typing import Self

from pydantic import Field, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INKLOOP_OPERATOR_", env_ignore_empty=True)

    namespace: str  # of the transcribers' Deployment
    deployment: str
    workspaces: dict[str, str] = {}  # by namespace. Jobs anywhere else are never seen.
    min_replicas: int = Field(0, ge=0)
    max_replicas: int = Field(8, ge=0)
    slots: int = Field(1, ge=1)  # readings at once in each replica
    cool_down_seconds: float = Field(300, ge=0)
    public_url: str = "http://localhost:8750"
    allowed_hosts: list[str] = []
    health_host: str = "0.0.0.0"  # the kubelet probes the pod's own address
    health_port: int | None = None
    poll_seconds: float = Field(2, gt=0)

    @field_validator("public_url")
    @classmethod
    def _without_last_slash(cls, url: str) -> str:
        return url.rstrip("/")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.min_replicas > self.max_replicas:
            raise ValueError("MIN_REPLICAS is above MAX_REPLICAS")
        self.workspaces = self.workspaces or {self.namespace: "default"}
        return self
