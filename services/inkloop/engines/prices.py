"""What a call costs, in micro-dollars: by the configured price, or else the one that genai-prices ships."""

import math
from dataclasses import dataclass
from decimal import Decimal

from inkloop.config import EngineSettings
from inkloop.core.money import MICROS_PER_USD

PRICE_LISTS = {"anthropic": "anthropic", "openai": "openai", "gemini": "google"}
# The makers' list prices, without add-ons.
USD_PER_PAGE = {
    "prebuilt-read": Decimal("0.0015"),
    "mistral-ocr-2512": Decimal("0.002"),
    "mistral-ocr-4-0": Decimal("0.004"),
}


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # those of the provider's prompt cache included
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


def cost(settings: EngineSettings, usage: Usage) -> int:
    """Raises LookupError when there is no price."""
    if price := settings.usd_per_million_tokens:
        weighed = usage.input_tokens + Decimal(usage.cache_write_tokens) / 4  # writing to a cache costs a quarter more
        return math.ceil(weighed * price.input + usage.output_tokens * price.output)
    import genai_prices  # slow, and a server that has only the local engine never needs it

    tokens = genai_prices.Usage(**{name: count for name, count in vars(usage).items() if count})
    priced = genai_prices.calc_price(tokens, settings.model, provider_id=PRICE_LISTS[settings.provider])
    if priced.total_price == 0 and usage.output_tokens:
        raise LookupError  # a hosted model is never free, so the list lacks its price
    return math.ceil(priced.total_price * MICROS_PER_USD)


def worst_case(settings: EngineSettings, input_tokens: int, output_tokens: int) -> int:
    written = input_tokens if settings.provider in PRICE_LISTS else 0
    return max(cost(settings, Usage(input_tokens, output_tokens, 0, cached)) for cached in (0, written))


def page_cost(settings: EngineSettings) -> int:
    """Raises LookupError when there is no price. Parameters can turn on what costs more."""
    if settings.usd_per_page is None and settings.parameters.keys() - {"locale"}:
        raise LookupError
    usd = USD_PER_PAGE[settings.model] if settings.usd_per_page is None else settings.usd_per_page
    return math.ceil(usd * MICROS_PER_USD)
