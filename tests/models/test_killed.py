"""A transcriber in a process of its own, on the real servers, is killed in the middle of a workflow."""

import re
from collections import Counter

import pytest
import tomli_w
from sqlalchemy import select, update

from inkloop.config import Config
from inkloop.launch.background import in_background
from inkloop.store.tables import StepResult, Task
from tests import deployments
from tests.api import Api, eventually
from tests.models.conftest import settings
from tests.processes import Shell
from tests.providers import Says

ITEMS = [f"item-{number}" for number in range(50)]
FAN_OUT = f"""
name: fan
steps:
  read: {{engine: lab, for_each: {ITEMS}, with: {{instructions: "${{{{ item }}}}"}}}}
  all: {{uses: join}}
"""


@pytest.mark.slow
def test_a_killed_worker_loses_and_repeats_nothing(stand_in, ocr_stand_in, postgres, nats, seaweedfs, tmp_path):
    def item_of(request):
        return re.search(r"item-\d+", request.text)[0]

    def answer(request):
        if len(stand_in.requests) == 20:
            stand_in.open.clear()
        return Says(item_of(request))

    stand_in.reset()
    ocr_stand_in.reset()
    stand_in.otherwise, ocr_stand_in.status = answer, "running"
    values = settings(stand_in, ocr_stand_in, slots=4) | deployments.cluster_settings(postgres, nats, seaweedfs)
    config = Config(**values)
    with in_background(deployments.five_services(config, transcribe=False)) as deployment, Shell() as shell:
        (tmp_path / "config.toml").write_text(tomli_w.dumps(values | {"addresses": config.addresses.model_dump()}))
        serve = ("serve", "transcribe", "--port", 0, "--config", tmp_path / "config.toml")
        api, worker = Api(deployment.server), shell.start(*serve)
        api.call("ApplyPreset", yaml=FAN_OUT)
        polled = api.start(1, preset="azure")
        eventually(lambda: ocr_stand_in.polls, 60)
        fanned = api.start(1, preset="fan")
        eventually(lambda: stand_in.at_once == 4 and not stand_in.open.is_set(), 60)
        worker.kill()
        worker.wait()
        finished = {ITEMS[item - 1] for item in deployment.rows(select(StepResult.item).filter_by(step="read")) if item}
        in_flight = set(map(item_of, stand_in.requests)) - finished
        assert (len(in_flight), len(finished) >= 15) == (4, True)

        deployment.execute(update(Task).where(Task.claim.is_not(None)).values(due_at=0))  # its leases run out
        ocr_stand_in.status = "succeeded"
        stand_in.open.set()
        shell.start(*serve)
        eventually(lambda: not (polled.get().busy or fanned.get().busy), 90)
        assert (polled.text(1), len(ocr_stand_in.submitted), len(polled.charges())) == ("Anno 1742", 1, 1)
        assert [(it.state, it.items_finished) for it in fanned.call("GetRun", 1).steps] == [("done", 50), ("done", 0)]
        # Only a call whose reply died with the worker is made again.
        assert Counter(map(item_of, stand_in.requests)) == Counter([*ITEMS, *in_flight])
