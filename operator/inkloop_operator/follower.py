"""Reconciles one job again and again, until it has gone.

Each job has a thread of its own, so a slow bucket holds up no other job, and no job has two passes at once. kopf's
timers would do the same, but they put a finalizer on every job, which hangs its deletion once the operator is gone.
"""

import logging
import time
from threading import Event

from kubernetes.client.exceptions import ApiException
from urllib3.exceptions import HTTPError

from inkloop.core.errors import InkloopError
from inkloop_operator.cluster import explain
from inkloop_operator.job import Job
from inkloop_operator.reconcile import Reconciler

log = logging.getLogger(__name__)

SLOWEST = 15  # times the usual interval: for a job that has ended, or keeps failing
REST_FOR_WORK = 4  # a job of a thousand documents must not keep the server busy


class Follower:
    def __init__(self, job: Job, reconciler: Reconciler) -> None:
        self.job, self.reconciler = job, reconciler
        self.woken = Event()
        self.last_news: object = None

    def tell(self, news: object) -> None:
        """Starts the next pass at once, unless `news` is what it was."""
        if news != self.last_news:
            self.last_news = news
            self.woken.set()

    def run(self) -> None:
        about, failures = self.job.metadata, 0
        while True:
            self.woken.clear()
            started, succeeded = time.monotonic(), False
            try:
                if (job := self.reconciler.cluster.job(about.namespace, about.name, about.uid)) is None:
                    return self.reconciler.tidy(self.job)
                self.job = job
                succeeded = self.reconciler.reconcile(job)
            except (ApiException, HTTPError, InkloopError) as error:
                log.warning("%s/%s: %s", about.namespace, about.name, explain(error))
            except Exception:
                log.exception("%s/%s: the pass failed", about.namespace, about.name)
            failures = 0 if succeeded else failures + 1
            self.woken.wait(self._rest(failures, worked=time.monotonic() - started))

    def _rest(self, failures: int, worked: float) -> float:
        ended = self.job.status.phase in ("Complete", "Failed")
        interval = self.reconciler.settings.poll_seconds * (SLOWEST if ended else min(1 + failures, SLOWEST))
        return max(interval, min(worked * REST_FOR_WORK, 60))
