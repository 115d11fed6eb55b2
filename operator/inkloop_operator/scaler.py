"""Scales the transcribers to the demand of all documents, whether or not a job made them."""

import logging
import time

from kubernetes.client.exceptions import ApiException
from pydantic import TypeAdapter, ValidationError
from urllib3.exceptions import HTTPError

from inkloop.core.errors import InkloopError
from inkloop.rpc.api_client import Client
from inkloop.v1 import verify_pb2
from inkloop_operator.cluster import Cluster, explain
from inkloop_operator.scaling import Limits, LowDemand, decide
from inkloop_operator.settings import Settings

log = logging.getLogger(__name__)

STORED_LULL: TypeAdapter[LowDemand | None] = TypeAdapter(LowDemand | None)


class Scaler:
    def __init__(self, api: Client, cluster: Cluster, settings: Settings) -> None:
        self.api, self.cluster, self.poll_seconds = api, cluster, settings.poll_seconds
        self.limits = Limits(settings.min_replicas, settings.max_replicas, settings.slots, settings.cool_down_seconds)
        self.deployment = (settings.namespace, settings.deployment)
        self.note = (
            settings.namespace,
            f"{settings.deployment}-scaling",
            "lull",
        )  # so that it outlives a restart
        self.measured = True

    def run(self) -> None:
        while True:
            try:
                self.adjust()
            except (ApiException, HTTPError) as error:
                log.warning("The transcribers could not be scaled. %s", explain(error))
            except Exception:
                log.exception("The transcribers could not be scaled.")
            time.sleep(self.poll_seconds)

    def adjust(self) -> None:
        demand = self._demand()
        replicas, low_demand = self.cluster.replicas(*self.deployment), self._stored_low_demand()
        wanted, next_low_demand = decide(replicas, demand, low_demand, time.time(), self.limits)
        if next_low_demand != low_demand:  # first, or a crash could leave an old one beside new replicas
            self.cluster.set_note(*self.note, STORED_LULL.dump_json(next_low_demand).decode())
        if wanted != replicas:
            self.cluster.scale(*self.deployment, wanted)
            log.info("Scaled the transcribers from %d to %d, for a demand of %s.", replicas, wanted, demand)

    def _demand(self) -> int | None:
        try:
            slots: int = self.api.rpc.verify.GetDemand(verify_pb2.GetDemandRequest()).slots
        except InkloopError as error:
            if self.measured:
                log.warning("The demand is unknown, so no transcriber is stopped. %s", error)
            self.measured = False
            return None
        self.measured = True
        return slots

    def _stored_low_demand(self) -> LowDemand | None:
        try:
            return STORED_LULL.validate_json(self.cluster.note(*self.note))
        except ValidationError:
            return None
