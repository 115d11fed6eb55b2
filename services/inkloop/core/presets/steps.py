"""The runner: from a workflow and a page's finished steps to the steps that are now due."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from inkloop.core.presets import conditions
from inkloop.core.presets.conditions import Outputs, PageFacts
from inkloop.core.presets.preset_steps import MOST_ITEMS, Step
from inkloop.core.presets.workflow import Workflow

Key = tuple[str, int]  # a step's path, and an item from 1 if it fans out


class Status(StrEnum):
    DONE = "done"
    BLANK = "blank"
    FAILED = "failed"
    SKIPPED = "skipped"


Finished = Mapping[Key, tuple[Status, Outputs]]


@dataclass(frozen=True)
class Ended:
    """A step that is over. One that gave no result hands on what it was given."""

    status: Status
    outputs: Outputs = field(default_factory=Outputs)
    result: Key | None = None
    hands_on: tuple[Key, ...] = ()
    is_blank: bool = False
    items: tuple[Key, ...] = ()  # those that succeeded


@dataclass(frozen=True)
class Due:
    key: Key
    step: Step
    scope: Workflow  # the child preset, for a child's step
    inputs: tuple[Key, ...] = ()
    items: tuple[Key, ...] = ()  # for a join
    some_items_failed: bool = False
    draft: Key | None = None
    fault: str = ""  # why it can only fail


@dataclass
class RunProgress:
    due: list[Due] = field(default_factory=list)  # those under way included. None means that the run has ended.
    ended: dict[str, Ended] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)  # of steps that are no drafts, and that no fallback made up for
    outcome: Ended | None = None


NOTHING = Ended(Status.SKIPPED)


def progress(
    workflow: Workflow, finished: Finished, page: PageFacts, prefix: str = "", given: Ended = NOTHING
) -> RunProgress:
    """`prefix` and `given` are a child preset's path and input."""
    found, ended = RunProgress(), dict[str, Ended]()
    for name, step in workflow.steps.items():
        if not all(other in ended for other in step.waits_for):
            continue
        inputs = [ended[other] for other in step.input] or [given]
        chosen = max(
            reversed(inputs), key=lambda ending: (ending.status == Status.DONE, bool(ending.hands_on or ending.items))
        )
        passed_on = Ended(Status.SKIPPED, hands_on=chosen.hands_on, is_blank=chosen.is_blank)
        due = _due(Due((prefix + name, 0), step, workflow), inputs, chosen, ended, finished, page)
        if due is None:
            ended[name] = passed_on
        elif name in workflow.children and not due[0].fault:
            child = progress(workflow.children[name], finished, page, f"{prefix}{name}/", chosen)
            found.due, found.ended = found.due + child.due, found.ended | child.ended
            if not child.due:
                ended[name] = child.outcome or passed_on
                found.failures += child.failures if ended[name].status != Status.FAILED else []
        elif unfinished := [waiting for waiting in due if waiting.key not in finished]:
            found.due += unfinished
        else:
            ended[name] = _ended([waiting.key for waiting in due], finished, passed_on)

    found.ended |= {prefix + name: ending for name, ending in ended.items()}
    if not found.due:
        replaced = {
            workflow.steps[name].fallback_for for name, ending in ended.items() if ending.status != Status.SKIPPED
        }
        failed = (name for name, ending in ended.items() if ending.status == Status.FAILED)
        found.failures += [prefix + name for name in failed if name not in workflow.drafts | replaced]
        found.outcome = _outcome(workflow, ended)
    return found


def _due(
    due: Due, inputs: list[Ended], chosen: Ended, ended: Mapping[str, Ended], finished: Finished, page: PageFacts
) -> list[Due] | None:
    """One for each item, or None if the step is skipped. A blank page is not sent anywhere."""
    step, draft = due.step, ended.get(due.step.draft or "", NOTHING)
    if due.key in finished and step.uses != "preset":
        return [due]
    if chosen.is_blank or draft.is_blank or (step.fallback_for and ended[step.fallback_for].status != Status.FAILED):
        return None
    if step.uses not in ("read", "preset") and not (chosen.hands_on or chosen.items):
        return None
    if step.uses == "join" and chosen.status == Status.SKIPPED:
        return None
    try:
        seen = (
            {name: conditions.seen(ending.status, ending.outputs) for name, ending in ended.items()}
            if step.condition
            else {}
        )
        if step.condition and not conditions.holds(step.condition, seen, page):
            return None
    except ValueError as error:
        return [replace(due, fault=f"Its condition failed: {error}.")]

    compared = tuple(
        key for source in inputs for key in source.items or (source.hands_on if source.status == Status.DONE else ())
    )
    due = replace(due, inputs=compared if compared and step.uses == "compare" else chosen.hands_on, items=chosen.items)
    due = replace(due, some_items_failed=chosen.status == Status.FAILED, draft=next(iter(draft.hands_on), None))
    if step.for_each is None:
        return [due]
    if isinstance(step.for_each, tuple):
        return [
            replace(due, key=(due.key[0], at), step=step.for_item(item)) for at, item in enumerate(step.for_each, 1)
        ]
    if (count := getattr(finished[due.inputs[0]][1], step.for_each)) > MOST_ITEMS:
        return [replace(due, fault=f"A step fans out over at most {MOST_ITEMS:,} items, not {count:,}.")]
    return [replace(due, key=(due.key[0], at)) for at in range(1, count + 1)] or None


def _ended(keys: list[Key], finished: Finished, passed_on: Ended) -> Ended:
    if keys[0][1] == 0:
        status, outputs = finished[keys[0]]
        if status in (Status.FAILED, Status.SKIPPED):
            return replace(passed_on, status=status, result=keys[0])
        return Ended(status, outputs, keys[0], (keys[0],) if status == Status.DONE else (), status == Status.BLANK)
    by_status = {status: tuple(key for key in keys if finished[key][0] == status) for status in Status}
    status = next(status for status in (Status.FAILED, Status.DONE, Status.BLANK, Status.SKIPPED) if by_status[status])
    first, is_blank = by_status[status][0], status == Status.BLANK
    return Ended(status, finished[first][1], first, passed_on.hands_on, is_blank, by_status[Status.DONE])


def _outcome(workflow: Workflow, ended: Mapping[str, Ended]) -> Ended | None:
    """The last step that succeeded, or else the last that failed. A draft counts only if nothing else ran."""
    ran = [name for name in reversed(list(ended)) if ended[name].status != Status.SKIPPED]
    return min(
        (ended[name] for name in [name for name in ran if name not in workflow.drafts] or ran),
        key=lambda ending: ending.status == Status.FAILED or bool(ending.items),
        default=None,
    )
