"""Which of a page's steps come next, and which one gives its reading."""

from collections.abc import Mapping
from enum import StrEnum

from inkloop.core.presets import LOCAL, Preset, Step

Plan = Mapping[str, Step]


class Status(StrEnum):
    DONE = "done"
    BLANK = "blank"
    FAILED = "failed"


def plan(preset: Preset, engine: str) -> Plan:
    """The steps with their engines filled in. The local engine takes no draft, so one made only for it is left out."""
    steps = {name: step.model_copy(update={"engine": step.engine or engine}) for name, step in preset.steps.items()}
    hints = drafts(steps)
    steps = {name: it.model_copy(update={"draft": None}) if it.engine == LOCAL else it for name, it in steps.items()}
    needed = {name for step in steps.values() for name in step.waits_for}
    return {name: step for name, step in steps.items() if name not in hints or name in needed}


def drafts(steps: Plan) -> set[str]:
    return {step.draft for step in steps.values() if step.draft}


def due(steps: Plan, finished: Mapping[str, Status]) -> list[str]:
    """The unfinished steps that wait for nothing, those under way included. None means that the run has ended."""

    def is_passed_over(name: str) -> bool:
        first = steps[name].fallback_for
        if finished.get(steps[name].draft or "") == Status.BLANK:  # a blank page is not sent anywhere
            return True
        return first is not None and (finished.get(first) in (Status.DONE, Status.BLANK) or is_passed_over(first))

    unfinished = [name for name in steps if name not in finished and not is_passed_over(name)]
    return [name for name in unfinished if steps[name].waits_for.isdisjoint(unfinished)]


def outcome(steps: Plan, finished: Mapping[str, Status]) -> str:
    """The last step that succeeded, or else the last that failed. A draft never stands in for a reading."""
    last_first = [name for name in reversed(list(steps)) if name in finished and name not in drafts(steps)]
    return min(last_first or finished, key=lambda name: finished[name] == Status.FAILED)
