"""Presets that the server's configuration declares."""

from inkloop.config import Config
from inkloop.core import presets
from inkloop.core.errors import BadInput
from inkloop.core.presets import Preset


def load(config: Config) -> dict[str, Preset]:
    declared = {}
    for file in sorted(config.presets_folder.iterdir()) if config.presets_folder else ():
        if file.suffix.lower() in (".yaml", ".yml"):
            try:
                preset = presets.parse(file.read_text(encoding="utf-8-sig"))
            except (BadInput, UnicodeDecodeError) as error:
                raise BadInput(f"{file}: {error}") from None
            declared[preset.name] = preset
    return declared
