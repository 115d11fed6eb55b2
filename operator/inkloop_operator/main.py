"""The `inkloop-operator` command.

kopf watches the jobs on the main thread, and only starts and wakes their followers. They and the scaler run on daemon
threads, which may end at any moment, because every step is safe to repeat.
"""

import itertools
import logging
import os
import sys
import time
from dataclasses import replace
from threading import Thread
from typing import Any

import kopf
from kubernetes.config import ConfigException
from pydantic import ValidationError

from inkloop.core.errors import InkloopError
from inkloop.rpc.address import Server, find_server
from inkloop.rpc.api_client import Client
from inkloop_operator.cluster import Cluster
from inkloop_operator.follower import Follower
from inkloop_operator.job import GROUP, PLURAL, VERSION, Job
from inkloop_operator.reconcile import Reconciler
from inkloop_operator.scaler import Scaler
from inkloop_operator.settings import Settings

log = logging.getLogger(__name__)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # it would log each retry, with its address
    try:
        settings, server, cluster = Settings(), find_server(), Cluster()
    except ValidationError as error:
        problem = error.errors()[0]
        sys.exit(f"Correct INKLOOP_OPERATOR_{str(next(iter(problem['loc']), '*')).upper()}: {problem['msg']}.")
    except (InkloopError, ConfigException, ValueError) as error:
        sys.exit(str(error))

    Thread(target=Scaler(_client(server, ""), cluster, settings).run, daemon=True).start()
    while not cluster.knows_jobs():  # kopf looks for the resource only once
        log.warning("Waiting for the CustomResourceDefinition %s.%s.", PLURAL, GROUP)
        time.sleep(settings.poll_seconds)
    log.info("Watching for jobs in: %s.", ", ".join(settings.workspaces))
    kopf.run(
        registry=_handlers(server, cluster, settings),
        settings=_kopf_settings(),
        namespaces=list(settings.workspaces),
        standalone=True,
        liveness_endpoint=f"http://{settings.health_host}:{settings.health_port}/healthz"
        if settings.health_port
        else None,
    )
    os._exit(0)  # Python's own shutdown aborts when a daemon thread is inside gRPC


def _handlers(server: Server, cluster: Cluster, settings: Settings) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()
    kopf.on.login(registry=registry)(kopf.login_via_client)
    # The namespace alone decides the workspace. Nothing in a job can.
    clients = {namespace: _client(server, workspace) for namespace, workspace in settings.workspaces.items()}
    accounts = _client(server, "")

    @kopf.on.event(GROUP, VERSION, PLURAL, registry=registry)
    async def notice(event: kopf.RawEvent, memo: Any, **_: Any) -> None:
        job = Job.model_validate(event["object"])
        if "follower" not in memo:  # kopf keeps a memo for each object, until it is deleted
            memo.follower = Follower(job, Reconciler(clients[job.metadata.namespace], accounts, cluster, settings))
            Thread(target=memo.follower.run, daemon=True).start()
        # The follower's own writes to the status must not wake it.
        memo.follower.tell((job.metadata.generation, job.metadata.deletion_timestamp, event["type"] == "DELETED"))

    return registry


def _client(server: Server, workspace: str) -> Client:
    client = Client(replace(server, workspace=workspace))
    client.unreachable = "The inkloop server does not answer. The operator keeps trying."
    return client


def _kopf_settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.scanning.disabled = True  # it would need rights over the whole cluster
    settings.posting.enabled = False  # it would turn log lines into events
    settings.watching.server_timeout = 120  # a watch can die silently
    settings.watching.client_timeout = 130
    # Otherwise one namespace that is deleted, and takes its Role along, would stop the operator for all.
    settings.networking.error_backoffs = itertools.repeat(10)
    return settings
