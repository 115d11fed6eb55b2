"""Deployments whose engines are served by the stand-in. The large one has two transcribers."""

from contextlib import AsyncExitStack, asynccontextmanager
from unittest.mock import patch

import pytest
from sqlalchemy import update

from inkloop.config import Config
from inkloop.launch import cluster, process
from inkloop.launch.background import in_background
from inkloop.store.tables import EngineState
from tests import deployments, ocr_services, providers, servers
from tests.engines import ScriptedEngine
from tests.providers import KEY, MODELS


def load_providers_libraries():
    """It takes seconds, and many more on a busy machine, which would count against the first test's deadline."""
    import pydantic_ai.models.anthropic
    import pydantic_ai.models.google
    import pydantic_ai.models.openai  # noqa: F401

    process.settle()


@pytest.fixture(scope="package")
def stand_in():
    load_providers_libraries()
    with providers.provider() as server:
        server.idle_port = servers.free_port()
        yield server


@pytest.fixture
def provider(stand_in, deployment):
    stand_in.reset()
    yield stand_in
    stand_in.open.set()
    deployment.execute(update(EngineState).values(held_until=0, failed_at=None))


@pytest.fixture(scope="package")
def ocr_stand_in():
    with ocr_services.service() as server:
        yield server


@pytest.fixture
def ocr(ocr_stand_in, provider):
    ocr_stand_in.reset()
    return ocr_stand_in


def settings(stand_in, ocr, slots):
    url, paid = stand_in.url, {"usd_per_million_tokens": {"input": 3, "output": 15}}
    lab = {"provider": "openai-compatible", "model": MODELS["compatible"], "url": f"{url}/lab/v1"}
    engines = {
        name: {"provider": name, "model": MODELS[name], "api_key": KEY, "url": url + "/v1" * (name == "openai")}
        for name in ("anthropic", "openai", "gemini")
    }
    engines |= {name: {"provider": name, "url": ocr.url, "api_key": KEY} for name in ("azure", "mistral")}
    engines |= {f"{name}-wrong-key": engine | {"api_key": "wrong"} for name, engine in engines.items()}
    engines |= {
        "lab": lab | paid | {"parameters": {"top_k": 1}},
        "free": lab | {"usd_per_million_tokens": 0},
        "by-output": lab | {"usd_per_million_tokens": {"input": 0, "output": 10}},
        "capped": lab | paid | {"max_concurrency": 3},
        "impatient": lab | paid | {"timeout_seconds": 3},  # it must also get answers in time, on a busy machine
        "hanging": lab | paid | {"timeout_seconds": 0.3},
        "blind": lab | paid,
        "off": lab | paid | {"url": f"http://127.0.0.1:{stand_in.idle_port}/lab/v1"},
        "second": engines["gemini"],
        "unpriced": lab,
    }
    return deployments.settings(engines=engines, slots=slots)


@pytest.fixture(scope="package")
def small(tmp_path_factory, stand_in, ocr_stand_in):
    config = Config(**settings(stand_in, ocr_stand_in, slots=36))
    with in_background(deployments.one_process(tmp_path_factory.mktemp("data"), config)) as running:
        yield running


@pytest.fixture(scope="package")
def large(tmp_path_factory, stand_in, ocr_stand_in, postgres, seaweedfs):
    @asynccontextmanager
    async def with_two_transcribers(config):
        async with deployments.five_services(config) as deployment, AsyncExitStack() as stack:
            with patch("inkloop.transcribe.run.LocalEngine", ScriptedEngine):
                await stack.enter_async_context(cluster.running("transcribe", config, 0))
            yield deployment

    with servers.nats(tmp_path_factory.mktemp("nats")) as nats:
        config = Config(
            **settings(stand_in, ocr_stand_in, slots=18) | deployments.cluster_settings(postgres, nats, seaweedfs)
        )
        with in_background(with_two_transcribers(config)) as running:
            yield running
