"""Presets that the server's configuration declares."""

from graphlib import CycleError, TopologicalSorter

from inkloop.config import Config
from inkloop.core.errors import BadInput
from inkloop.core.presets import preset_file
from inkloop.core.presets.preset import Preset
from inkloop.core.presets.preset_steps import Child


def load(config: Config) -> dict[str, Preset]:
    """Children come before the presets that use them."""
    declared = {}
    for file in sorted(config.presets_folder.iterdir()) if config.presets_folder else ():
        if file.suffix.lower() in (".yaml", ".yml"):
            try:
                preset = preset_file.parse(file.read_text(encoding="utf-8-sig"))
            except (BadInput, UnicodeDecodeError) as error:
                raise BadInput(f"{file}: {error}") from None
            declared[preset.name] = preset
    children = {
        name: [step.options(Child).name for step in preset.steps.values() if step.uses == "preset"]
        for name, preset in declared.items()
    }
    try:
        return {name: declared[name] for name in TopologicalSorter(children).static_order() if name in declared}
    except CycleError as error:
        raise BadInput(f"These declared presets use one another: {', '.join(error.args[1][1:])}.") from None
