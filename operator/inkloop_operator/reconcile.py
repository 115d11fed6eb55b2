"""One pass over one job: compare it with its documents, act, and say what is so.

A pass starts from the job as it is now, never from what changed, and may be cut short or repeated at any point.
"""

import logging
from contextlib import suppress

from kubernetes.client.exceptions import ApiException

from inkloop.core.errors import BadInput, InkloopError, NotFound, TimedOut, TooLarge, Unavailable
from inkloop.rpc.api_client import Client
from inkloop.v1 import accounts_pb2
from inkloop_operator import documents, status
from inkloop_operator.cluster import Cluster, timestamp
from inkloop_operator.exports import Exporter
from inkloop_operator.job import FINALIZER, Job, Status
from inkloop_operator.settings import Settings
from inkloop_operator.sources import Group, find_groups

log = logging.getLogger(__name__)


class SourceUnusable(InkloopError):
    pass


class Reconciler:
    def __init__(self, api: Client, accounts: Client, cluster: Cluster, settings: Settings) -> None:
        """`api` names the job's workspace. `accounts` names none, so it works before that workspace exists."""
        self.api, self.accounts, self.cluster, self.settings = api, accounts, cluster, settings
        self.exporter = Exporter(api, cluster, settings)

    def reconcile(self, job: Job) -> bool:
        """Gives whether the pass got to its end. If not, the job's Ready condition says why."""
        before = job.status.model_copy(deep=True)
        try:
            if job.metadata.deletion_timestamp:
                self._release(job)
                return True
            self._hold(job, wanted=job.spec.deletion_policy == "Delete")
            self._advance(job)
        except InkloopError as error:
            status.set_condition(job, "Ready", _reason(error), str(error), timestamp(), holds=False)
            self._report(job, before)
            return False
        self._report(job, before)
        return True

    def tidy(self, job: Job) -> None:
        """After the job has gone."""
        if not job.spec.source.document:
            found = documents.fetch(self.api, job.status.documents)
            documents.delete(self.api, [document.id for document in found if documents.is_worthless(document)])

    def _advance(self, job: Job) -> None:
        if not job.status.documents:
            job.status.documents = self._open(job)
            self.cluster.set_status(job.metadata, job.status)  # from here on, none is ever made again
        if job.status.applied_generation != job.metadata.generation:
            for document_id in job.status.documents:
                documents.apply_settings(self.api, job.spec, document_id)
            job.status.applied_generation = job.metadata.generation

        found = [documents.steer(self.api, job.spec, each) for each in documents.fetch(self.api, job.status.documents)]
        job.status.failed_pages = documents.failed_pages(self.api, found, status.MOST_LISTED)
        status.describe(job, found, self.exporter.advance(job, found), self.settings.public_url, timestamp())

    def _open(self, job: Job) -> list[str]:
        self.accounts.rpc.accounts.CreateWorkspace(accounts_pb2.CreateWorkspaceRequest(name=self.api.server.workspace))
        if existing := job.spec.source.document:
            return [self.api.document(existing).id]
        return [documents.prepare(self.api, job, group) for group in self._groups(job)]

    def _groups(self, job: Job) -> list[Group]:
        try:
            return find_groups(job, self.cluster, self.settings.allowed_hosts)
        except InkloopError as error:
            raise SourceUnusable(str(error)) from None

    def _hold(self, job: Job, *, wanted: bool) -> None:
        """Only a job that must delete documents has a finalizer, so that no other can hang a deletion."""
        if wanted != (FINALIZER in job.metadata.finalizers):
            others = [name for name in job.metadata.finalizers if name != FINALIZER]
            self.cluster.set_finalizers(job.metadata, [*others, FINALIZER] if wanted else others)

    def _release(self, job: Job) -> None:
        if FINALIZER in job.metadata.finalizers and job.spec.deletion_policy == "Delete":
            documents.delete(self.api, job.status.documents or self._unrecorded(job))
        self._hold(job, wanted=False)

    def _unrecorded(self, job: Job) -> list[str]:
        """The documents of a first pass that was cut short, if the source still tells which they are."""
        with suppress(SourceUnusable, BadInput, NotFound, TooLarge):
            return [documents.find_or_create(self.api, job, group).id for group in self._groups(job)]
        return []

    def _report(self, job: Job, before: Status) -> None:
        if job.status.as_json() == before.as_json():
            return
        self.cluster.set_status(job.metadata, job.status)
        for condition in status.news(before, job.status):
            reason, message = condition.reason, condition.message
            log.info("%s/%s: %s: %s", job.metadata.namespace, job.metadata.name, reason, message)
            with suppress(ApiException):  # a namespace that is being deleted takes no events
                self.cluster.post_event(job.metadata, reason, message, warning=reason in status.WARNINGS)


def _reason(error: InkloopError) -> str:
    if isinstance(error, SourceUnusable):
        return "SourceUnusable"
    return "ServerUnavailable" if isinstance(error, Unavailable | TimedOut) else "Refused"
