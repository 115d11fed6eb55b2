"""The engines that a server offers, by name."""

import os

from inkloop.config import OCR_MODELS, Config, EngineSettings
from inkloop.core.errors import BadInput, NotFound
from inkloop.core.presets.preset import LOCAL
from inkloop.core.presets.preset_steps import Step
from inkloop.engines import prices

KEY_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "azure": ("AZURE_DOCUMENT_INTELLIGENCE_KEY",),
    "mistral": ("MISTRAL_API_KEY",),
}


def settings_of(config: Config, name: str) -> EngineSettings:
    """A configured engine, or a hosted one named as `provider:model`."""
    if name in config.engines:
        return config.engines[name]
    provider, _, model = name.partition(":")
    provider = "gemini" if provider == "google" else provider
    if provider in KEY_VARIABLES and (model or provider in OCR_MODELS) and len(model) <= 100:
        return EngineSettings.model_validate({"provider": provider, "model": model})
    choices = ", ".join([LOCAL, *sorted(config.engines), *hosted_names(config)])
    raise NotFound(f"There is no engine {name[:63]!r}. Choose from: {choices}.")


def hosted_names(config: Config) -> list[str]:
    return [
        name if name in OCR_MODELS else f"{name}:MODEL"
        for name in KEY_VARIABLES
        if name not in config.engines.keys() & OCR_MODELS
    ]


def is_ocr(config: Config, name: str) -> bool:
    settings = config.engines.get(name)
    return (settings.provider if settings else name.partition(":")[0]) in OCR_MODELS


def is_kraken(config: Config, name: str) -> bool:
    return name in config.engines and config.engines[name].provider == "kraken"


def is_free(config: Config, name: str) -> bool:
    """Refuses an engine that is unknown, or whose price is."""
    if name == LOCAL or is_kraken(config, name):
        return True
    settings, ocr = settings_of(config, name), is_ocr(config, name)
    try:
        return (prices.page_cost(settings) if ocr else prices.cost(settings, prices.Usage(1000, 1000))) == 0
    except LookupError:
        setting = "usd_per_page" if ocr else "usd_per_million_tokens"
        raise BadInput(
            f"The price of {name} is not known, so no budget could hold. "
            f"Give it an [engines.NAME] table with `{setting}`, which may be 0."
        ) from None


def check_serves(config: Config, step: Step) -> None:
    for name in sorted(step.engines):
        is_free(config, name)
        if step.uses != "read" and (name == LOCAL or is_kraken(config, name) or is_ocr(config, name)):
            raise BadInput(f"An {step.uses} step needs a language model, and {name} is none. Name one as the engine.")


def key_variables(settings: EngineSettings) -> tuple[str, ...]:
    """A self-hosted server is never sent a hosted provider's key."""
    return (settings.api_key_env,) if settings.api_key_env else KEY_VARIABLES.get(settings.provider, ())


def key_of(settings: EngineSettings) -> str:
    if settings.api_key:
        return settings.api_key.get_secret_value()
    return next(filter(None, (os.environ.get(name, "").strip() for name in key_variables(settings))), "")
