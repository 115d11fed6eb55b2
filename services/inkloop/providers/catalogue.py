"""The engines that a server offers, by name."""

import os
from typing import TYPE_CHECKING

from inkloop.config import Config, EngineSettings
from inkloop.core.errors import BadInput, InkloopError, NotFound
from inkloop.core.presets import LOCAL
from inkloop.providers import prices
from inkloop.providers.failures import CallFailed, Trouble

if TYPE_CHECKING:
    from inkloop.providers.model import LanguageModel

KEY_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}


def settings_of(config: Config, name: str) -> EngineSettings:
    """A configured engine, or a hosted one named as `provider:model`."""
    if name in config.engines:
        return config.engines[name]
    provider, _, model = name.partition(":")
    provider = "gemini" if provider == "google" else provider
    if provider in KEY_VARIABLES and 0 < len(model) <= 100:
        return EngineSettings.model_validate({"provider": provider, "model": model})
    choices = ", ".join([LOCAL, *sorted(config.engines), *(f"{provider}:MODEL" for provider in KEY_VARIABLES)])
    raise NotFound(f"There is no engine {name[:63]!r}. Choose from: {choices}.")


def is_free(config: Config, name: str) -> bool:
    """Refuses an engine that is unknown, or whose price is."""
    if name == LOCAL:
        return True
    try:
        return prices.cost(settings_of(config, name), prices.Usage(1000, 1000)) == 0
    except LookupError:
        raise BadInput(
            f"The price of {name} is not known, so no budget could hold. "
            "Give it an [engines.NAME] table with `usd_per_million_tokens`, which may be 0."
        ) from None


def key_variables(settings: EngineSettings) -> tuple[str, ...]:
    """A self-hosted server is never sent a hosted provider's key."""
    return (settings.api_key_env,) if settings.api_key_env else KEY_VARIABLES.get(settings.provider, ())


def key_of(settings: EngineSettings) -> str:
    if settings.api_key:
        return settings.api_key.get_secret_value()
    return next(filter(None, (os.environ.get(name, "").strip() for name in key_variables(settings))), "")


def connect(config: Config, name: str) -> "LanguageModel":
    """Slow, because it imports the provider's library."""
    from inkloop.providers.model import LanguageModel

    try:
        is_free(config, name)
    except InkloopError as error:  # the configuration can change after a document is added
        raise CallFailed(Trouble.UNUSABLE, str(error)) from None
    return LanguageModel(name, settings_of(config, name))
