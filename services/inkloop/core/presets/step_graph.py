"""How a preset's steps hang together, and what makes them impossible to run."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from inkloop.core.errors import InvalidField
from inkloop.core.presets import conditions
from inkloop.core.presets.preset_steps import BEFORE_VERIFYING, Step

Steps = Mapping[str, Step]


def following_on(steps: Steps) -> dict[str, Step]:
    """As in a job, a step that works on text and names no other takes that of the step above it."""
    above = dict(zip(list(steps)[1:], steps, strict=False))
    return {
        name: step.model_copy(update={"needs": (above[name],)})
        if name in above and step.uses != "read" and not step.waits_for
        else step
        for name, step in steps.items()
    }


def ancestors(steps: Steps) -> dict[str, set[str]]:
    """Its keys are in the written order, except that each comes after those that it waits for."""
    found: dict[str, set[str]] = {}
    while len(found) < len(steps):
        name = next(name for name, step in steps.items() if name not in found and found.keys() >= set(step.waits_for))
        found[name] = {before for other in steps[name].waits_for for before in (other, *found[other])}
    return found


def gate_of(steps: Steps) -> str | None:
    return next((name for name, step in steps.items() if step.uses == "verify"), None)


def check(steps: Steps) -> None:
    _check_names(steps)
    earlier, gate = ancestors(steps), gate_of(steps)
    for name, step in steps.items():
        after_gate = {later for later in earlier if gate in earlier[later] or later == gate}
        if step.uses == "verify" and name != gate:
            raise InvalidField("a preset has one verify step", "steps", name)
        if gate in earlier[name] and step.uses in BEFORE_VERIFYING:
            raise InvalidField(f"a {step.uses} step cannot come after verification", "steps", name)
        if gate in earlier[name] and not after_gate.issuperset(step.waits_for):
            raise InvalidField("a step after verification can wait only for other such steps", "steps", name)
        _check_fan_out(steps, name)
        try:
            if step.condition is not None:
                visible = earlier[name] & after_gate if name in after_gate else earlier[name]
                conditions.check(step.condition, sorted(visible))
        except ValueError as error:
            raise InvalidField(f"the condition is bad: {error}", "steps", name, "if") from None


def _check_names(steps: Steps) -> None:
    for name, step in steps.items():
        named = {"needs": step.needs, "input": step.input, "draft": [step.draft], "fallback_for": [step.fallback_for]}
        for field, others in named.items():
            for unknown in (other for other in others if other and other not in steps):
                raise InvalidField(f"it names a step {unknown}, and there is none", "steps", name, field)
    try:
        TopologicalSorter({name: step.waits_for for name, step in steps.items()}).prepare()
    except CycleError as error:
        cycle = [name for name in steps if name in error.args[1]]
        raise InvalidField(f"these steps wait for one another: {', '.join(cycle)}", "steps", cycle[0]) from None


def _check_fan_out(steps: Steps, name: str) -> None:
    step = steps[name]
    inputs = [steps[needed] for needed in step.input or step.needs]
    fanned = [source for source in inputs if source.for_each]
    if step.uses == "join" and (len(inputs) != 1 or not fanned):
        raise InvalidField("a join takes one step, which has `for_each`", "steps", name)
    if step.uses == "compare" and (len(inputs) < 2 and not fanned):
        raise InvalidField("a compare step takes two steps, or one that has `for_each`", "steps", name)
    collects = step.uses == "join" or (step.uses == "compare" and all(source.uses == "read" for source in fanned))
    if (fanned and not collects) or (step.draft and steps[step.draft].for_each):
        raise InvalidField("it takes a step that has `for_each`. Put a join between them", "steps", name)
    if step.for_each and not any(name in (step.input or step.needs) for step in steps.values()):
        raise InvalidField("no step collects its results. Add a join", "steps", name, "for_each")
