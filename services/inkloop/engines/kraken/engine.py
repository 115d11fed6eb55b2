"""The local engine, with a kraken model in the place of its recognisers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from inkloop.core.layout import Line
from inkloop.engines.engine import Job, Result
from inkloop.engines.kraken import model_file
from inkloop.engines.local.engine import Extractor, LocalEngine
from inkloop.store import keys


def extract(image: bytes, is_table: bool, file: str, name: str) -> bytes:
    from inkloop.engines.kraken import features  # only the child loads torch

    return features.extract(image, is_table, file, name)


def extract_lines(image: bytes, lines: Sequence[Line], page: bytes, file: str, name: str) -> bytes:
    from inkloop.engines.kraken import features

    return features.extract_lines(image, lines, page, file, name)


@dataclass(frozen=True)
class KrakenEngine:
    local: LocalEngine
    extractor: Extractor

    @classmethod
    def with_model(cls, local: LocalEngine, model: str) -> Self:
        """Slow, since it may download. The model goes by its content, so a file that is replaced is read afresh."""
        file = model_file.model_file(model)
        with file.open("rb") as content:
            name = keys.KRAKEN + hashlib.file_digest(content, "sha256").hexdigest()[:16]
        return cls(local, Extractor(extract, extract_lines, name, (str(file), name)))

    async def read(self, job: Job) -> Result:
        return await self.local.read(job, self.extractor)
