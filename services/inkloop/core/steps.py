"""Which of a page's steps come next."""

from collections.abc import Collection

from inkloop.core.presets import Preset


def due(preset: Preset, finished: Collection[str]) -> list[str]:
    return [name for name in preset.steps if name not in finished]
