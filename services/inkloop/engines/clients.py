"""Makes a paid engine's client. Providers' libraries take seconds to import, so each is loaded when it is needed."""

from typing import TYPE_CHECKING

from inkloop.config import Config
from inkloop.core.errors import InkloopError
from inkloop.core.failures import CallFailed, FailureKind
from inkloop.engines import catalogue

if TYPE_CHECKING:
    from inkloop.engines.language_model.client import LanguageModel
    from inkloop.engines.ocr.service import OcrService


def connect(config: Config, name: str) -> "LanguageModel | OcrService":
    try:
        catalogue.is_free(config, name)
    except InkloopError as error:  # the configuration can change after a document is added
        raise CallFailed(FailureKind.UNUSABLE, str(error)) from None
    settings = catalogue.settings_of(config, name)
    if settings.provider == "azure":
        from inkloop.engines.ocr.azure import Azure

        return Azure(name, settings)
    if settings.provider == "mistral":
        from inkloop.engines.ocr.mistral import Mistral

        return Mistral(name, settings)
    from inkloop.engines.language_model.client import LanguageModel

    return LanguageModel(name, settings)
