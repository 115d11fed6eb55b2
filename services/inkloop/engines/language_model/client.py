"""One language model, through pydantic-ai. Nothing here retries: every call must have its own charge."""

from collections.abc import Mapping
from typing import Any

import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai import messages
from pydantic_ai.direct import model_request
from pydantic_ai.settings import ModelSettings

from inkloop.config import EngineSettings
from inkloop.core.failures import CallFailed, FailureKind
from inkloop.core.prompts.prompt import Image, Prompt
from inkloop.core.prompts.replies import Reply
from inkloop.engines import http, prices
from inkloop.engines.pictures import Picture
from inkloop.engines.prices import Usage

FRAMING_TOKENS = 200


class LanguageModel:
    def __init__(self, name: str, settings: EngineSettings) -> None:
        """Slow, because it imports the provider's library."""
        self.name, self.settings, self.key = name, settings, http.required_key(name, settings)
        self.http = http.client(name, settings)
        self.model = _connect(settings, self.key or "none", self.http)

    def worst_case(self, prompt: Prompt, pictures: Mapping[str, Picture]) -> int:
        """No token is shorter than a byte."""
        images = sum(pictures[image.hash].most_tokens for image in prompt.images)
        most_input = len(prompt.as_text.encode()) + images + FRAMING_TOKENS
        return prices.worst_case(self.settings, most_input, prompt.reply_tokens)

    async def ask(self, prompt: Prompt, pictures: Mapping[str, Picture]) -> tuple[Reply, Usage | None]:
        """The usage is None when the server does not report it."""
        try:
            response = await model_request(
                self.model, self._messages(prompt, pictures), model_settings=self._options(prompt)
            )
        except errors.ContentFilterError:
            return Reply("", "content_filter"), None
        except errors.ModelEmptyResponseError:
            return Reply("", "stop"), None
        except (errors.ModelAPIError, errors.UnexpectedModelBehavior) as error:
            raise self._failure(error) from None
        used = response.usage
        usage = Usage(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens)
        return Reply(response.text or "", response.finish_reason or "stop"), usage if used.input_tokens else None

    async def check(self) -> None:
        """Asks the provider for its models, which costs nothing."""
        client, model = self.model.client, self.settings.model
        try:
            if self.settings.provider == "gemini":
                await client.aio.models.get(model=model)
            elif self.settings.provider != "openai-compatible":
                await client.with_options(max_retries=0).models.retrieve(model)
            else:
                served = [model.id async for model in client.with_options(max_retries=0).models.list()]
                if not {model, f"{model}:latest"} & set(served):
                    raise CallFailed(FailureKind.UNUSABLE, f"The server offers only: {', '.join(served)[:200]}.")
        except CallFailed:
            raise
        except Exception as error:  # each provider's library has its own
            status = getattr(error, "status_code", None) or getattr(error, "code", None)
            meanings = {400: "The key is refused.", 401: "The key is refused.", 404: "There is no such model."}
            unknown = f"It answers with status {status}." if status else "It does not answer."
            raise CallFailed(FailureKind.UNUSABLE, meanings.get(status or 0, unknown)) from None

    async def aclose(self) -> None:
        await self.http.aclose()

    def _messages(self, prompt: Prompt, pictures: Mapping[str, Picture]) -> list[messages.ModelMessage]:
        def content(part: str | Image) -> messages.UserContent:
            if isinstance(part, str):
                return part
            detail = {"detail": "high"} if self.settings.provider == "openai" else None
            return messages.BinaryContent(pictures[part.hash].jpeg, media_type="image/jpeg", vendor_metadata=detail)

        # The others cache a repeated beginning by themselves.
        end_of_steady = [messages.CachePoint()] if prompt.steady and self.settings.provider == "anthropic" else []
        user = messages.UserPromptPart([*map(content, prompt.steady), *end_of_steady, *map(content, prompt.changing)])
        history: list[messages.ModelMessage] = [messages.ModelRequest([messages.SystemPromptPart(prompt.system), user])]
        if prompt.repair:
            history.append(messages.ModelResponse([messages.TextPart(prompt.repair[0])]))
            history.append(messages.ModelRequest([messages.UserPromptPart(prompt.repair[1])]))
        return history

    def _options(self, prompt: Prompt) -> ModelSettings:
        options: Any = {"max_tokens": prompt.reply_tokens, "max_retries": 0}
        options["request_timeout"] = self.settings.timeout_seconds
        if self.settings.provider == "gemini":  # it takes no extra body
            return options | self.settings.parameters  # type: ignore[no-any-return]
        if self.settings.provider == "anthropic":
            options["anthropic_cache_instructions"] = True
        return options | {"extra_body": dict(self.settings.parameters)}  # type: ignore[no-any-return]

    def _failure(self, error: Exception) -> CallFailed:
        """A provider's own words are passed on, except about a key, which they can quote in part."""
        name, retry_after = self.name, getattr(error, "retry_after", None)
        match error:
            case errors.ModelAuthenticationError():
                return CallFailed(FailureKind.UNUSABLE, f"{name} refuses its key. Correct the key, then resume.")
            case errors.ModelQuotaExceededError():
                return CallFailed(FailureKind.UNUSABLE, f"The quota of {name} is exhausted. Add credit, then resume.")
            case errors.ModelNotFoundError():
                return CallFailed(
                    FailureKind.UNUSABLE, f"The provider has no model {self.settings.model}. Check its name."
                )
            case errors.ModelRateLimitError():
                return CallFailed(FailureKind.RATE_LIMITED, f"{name} asks for a pause.", retry_after=retry_after)
            case errors.ModelConnectionError(phase="pool" | "connect"):
                return CallFailed(FailureKind.DOWN, f"{name} is down or overloaded.", unreachable=True)
            case errors.ModelUnavailableError():
                return CallFailed(FailureKind.DOWN, f"{name} is down or overloaded.", retry_after=retry_after)
            case errors.ModelTimeoutError() | errors.ModelRequestTimeout():
                return CallFailed(FailureKind.TIMED_OUT, f"{name} did not answer in time.", maybe_billed=True)
            case errors.ModelRequestRejectedError():
                words = http.quoted(str(error.body or error), self.key)
                return CallFailed(FailureKind.REJECTED, f"{name} rejected the request: {words}")
        answered_no = isinstance(error, errors.ModelHTTPError) and error.status_code != 504
        body = error.body if isinstance(error, errors.ModelHTTPError) else None
        return CallFailed(FailureKind.SERVER_ERROR, http.failed(name, body, self.key), not answered_no, retry_after)


def _connect(settings: EngineSettings, key: str, client: httpx2.AsyncClient) -> Any:
    access: dict[str, Any] = {"api_key": key, "base_url": settings.url, "http_client": client}
    if settings.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(settings.model, provider=AnthropicProvider(**access))
    if settings.provider == "gemini":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(settings.model, provider=GoogleProvider(**access))
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    # Ollama reads only `max_tokens`, and without a limit there is no worst case.
    plain = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
    profile = plain if settings.provider == "openai-compatible" else None
    return OpenAIChatModel(settings.model, provider=OpenAIProvider(**access), profile=profile)
