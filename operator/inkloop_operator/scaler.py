"""Scales the transcribers to the demand of all documents, whether or not a job made them."""

import logging
import time

from kubernetes.client.exceptions import ApiException
from pydantic import TypeAdapter, ValidationError
from urllib3.exceptions import HTTPError

from inkloop.core.errors import InkloopError
from inkloop.rpc.api_client import Client
from inkloop_operator.cluster import Cluster, explain
from inkloop_operator.scaling import Limits, Lull, decide
from inkloop_operator.settings import Settings

log = logging.getLogger(__name__)

STORED_LULL: TypeAdapter[Lull | None] = TypeAdapter(Lull | None)


class Scaler:
    def __init__(self, api: Client, cluster: Cluster, settings: Settings) -> None:
        self.api, self.cluster, self.poll_seconds = api, cluster, settings.poll_seconds
        self.limits = Limits(settings.min_replicas, settings.max_replicas, settings.slots, settings.cool_down_seconds)
        self.deployment = (settings.namespace, settings.deployment)
        self.note = (settings.namespace, f"{settings.deployment}-scaling", "lull")  # so that it outlives a restart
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
        replicas, lull = self.cluster.replicas(*self.deployment), self._stored_lull()
        wanted, next_lull = decide(replicas, demand, lull, time.time(), self.limits)
        if next_lull != lull:  # first, or a crash could leave an old lull beside new replicas
            self.cluster.set_note(*self.note, STORED_LULL.dump_json(next_lull).decode())
        if wanted != replicas:
            self.cluster.scale(*self.deployment, wanted)
            log.info("Scaled the transcribers from %d to %d, for a demand of %s.", replicas, wanted, demand)

    def _demand(self) -> int | None:
        try:
            slots: int = self.api.call("GetDemand").slots
        except InkloopError as error:
            if self.measured:
                log.warning("The demand is unknown, so no transcriber is stopped. %s", error)
            self.measured = False
            return None
        self.measured = True
        return slots

    def _stored_lull(self) -> Lull | None:
        try:
            return STORED_LULL.validate_json(self.cluster.note(*self.note))
        except ValidationError:
            return None
