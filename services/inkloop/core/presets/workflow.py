"""A preset's steps, made ready to run for a document."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from inkloop.core.presets import field_types, step_graph
from inkloop.core.presets.preset import LOCAL, Preset
from inkloop.core.presets.preset_steps import OPTIONS, WITH_ENGINE, Enrich, Step, TypedFields

ONLY_LOCAL = frozenset([LOCAL])


@dataclass(frozen=True, eq=False)
class Workflow:
    preset: Preset
    hash: str
    steps: Mapping[str, Step]  # each after those that it waits for, and with its engine and input filled in
    children: Mapping[str, "Workflow"]
    gate: str | None

    @cached_property
    def after_verifying(self) -> "Workflow":
        """The gate and what follows it."""
        earlier = step_graph.ancestors(self.steps)
        steps = {name: step for name, step in self.steps.items() if self.gate in earlier[name]}
        return replace(self, steps={self.gate: Step(uses="verify"), **steps} if self.gate else {})

    @cached_property
    def before_verifying(self) -> "Workflow":
        later = self.after_verifying.steps
        return replace(self, steps={name: step for name, step in self.steps.items() if name not in later})

    @cached_property
    def drafts(self) -> set[str]:
        return {step.draft for step in self.steps.values() if step.draft}

    @cached_property
    def engines(self) -> set[str]:
        return {engine for _, step in self.walk() for engine in step.engines}

    def derived_fields(self) -> list[str]:
        """Those of records that its steps repair, normalise or add."""
        found: list[str] = []
        for name, step in self.steps.items():
            options = step.options(OPTIONS[step.uses])
            found += self.children[name].derived_fields() if name in self.children else []
            found += field_types.typed(self.preset.record_shape, options) if isinstance(options, TypedFields) else []
            found += options.fields if isinstance(options, Enrich) else []
        return list(dict.fromkeys(found))

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Step]]:
        """Every step by its path, a child's before the step that uses it."""
        for name, step in self.steps.items():
            if name in self.children:
                yield from self.children[name].walk(f"{prefix}{name}/")
            yield prefix + name, step


def plan(
    preset: Preset,
    preset_hash: str,
    engine: str,
    children: Mapping[str, Workflow],
    learning: frozenset[str] = ONLY_LOCAL,
) -> Workflow:
    """The engines that are `learning` take no draft, so one that is made only for them is left out."""
    earlier = step_graph.ancestors(preset.steps)
    steps = {name: _filled(preset.steps, name, engine, earlier) for name in earlier}
    hints = {step.draft for step in steps.values()}
    steps = {
        name: step.model_copy(update={"draft": None}) if step.engine in learning and not step.condition else step
        for name, step in steps.items()
    }
    needed = {name for step in steps.values() for name in step.waits_for}
    steps = {name: step for name, step in steps.items() if name not in hints or name in needed}
    in_order = {name: steps[name] for name in step_graph.ancestors(steps)}
    return Workflow(preset, preset_hash, in_order, children, step_graph.gate_of(steps))


def _filled(steps: step_graph.Steps, name: str, engine: str, earlier: Mapping[str, set[str]]) -> Step:
    """A fallback works on what its step did, and whoever takes that step's result takes the fallback's instead."""
    step = first = steps[name]
    while first.fallback_for and not (first.input or first.needs):
        first = steps[first.fallback_for]
    inputs = list(first.input or first.needs)
    for taken in inputs if not step.fallback_for else ():
        inputs += [
            other
            for other, candidate in steps.items()
            if candidate.fallback_for == taken
            and other not in inputs
            and not (candidate.needs or candidate.input)
            and name not in earlier[other]
        ]
    return step.model_copy(
        update={"input": tuple(inputs), "engine": step.engine or (engine if step.uses in WITH_ENGINE else None)}
    )
