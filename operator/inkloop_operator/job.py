"""A TranscriptionJob as the API server gives it: already checked, and with its defaults filled in."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

GROUP, VERSION, PLURAL, KIND = "inkloop.dev", "v1alpha1", "transcriptionjobs", "TranscriptionJob"
FINALIZER = "inkloop.dev/delete-documents"


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)


class SecretRef(Part):
    name: str


class Bucket(Part):
    endpoint: str
    region: str
    bucket: str
    prefix: str = ""

    @property
    def folder(self) -> str:
        """With its slash, so that `box-1` does not take in `box-10`."""
        return self.prefix if not self.prefix or self.prefix.endswith("/") else f"{self.prefix}/"


class SourceBucket(Bucket):
    key: str | None = None
    each: bool


class ExportBucket(Bucket):
    secret_ref: SecretRef


class Source(Part):
    url: str = ""
    s3: SourceBucket | None = None
    document: str = ""
    secret_ref: SecretRef | None = None


class Concurrency(Part):
    read_seconds: float | None = None
    verify_seconds: float | None = None
    max: int | None = None


class ExportSpec(Part):
    formats: list[str]
    s3: ExportBucket | None = None


class Spec(Part):
    source: Source
    title: str = ""
    preset: str = ""
    engine: str = ""
    budget_usd: float | None = Field(None, alias="budgetUSD")
    mode: str
    window: int | None = None
    concurrency: Concurrency = Concurrency()
    suspend: bool
    export: ExportSpec
    deletion_policy: str

    @property
    def unattended(self) -> bool:
        return self.mode == "unattended"


class Condition(Part):
    type: str
    status: str
    reason: str
    message: str
    observed_generation: int | None = None
    last_transition_time: str


class FailedPage(Part):
    document: str
    number: int
    reason: str


class Pace(Part):
    read_seconds: float | None = None
    verify_seconds: float | None = None
    window: int
    concurrency: int
    capped_by: str | None = None


class ExportedFile(Part):
    format: str
    url: str
    location: str | None = None


class Status(Part):
    phase: str = "Pending"
    observed_generation: int = 0
    applied_generation: int = 0
    conditions: list[Condition] = []
    documents: list[str] = []
    pages: dict[str, int] = {}
    failed_pages: list[FailedPage] = []
    spent_usd: float | None = Field(None, alias="spentUSD")
    pace: Pace | None = None
    link: str | None = None
    exports: list[ExportedFile] = []
    exported_hash: str | None = None


class Metadata(Part):
    namespace: str
    name: str
    uid: str
    generation: int
    resource_version: str
    finalizers: list[str] = []
    deletion_timestamp: str | None = None


class Job(Part):
    metadata: Metadata
    spec: Spec
    status: Status = Status()


def digest(*parts: object) -> str:
    """A request id: the same parts give the same document or export, whoever asks and however often."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:40]
