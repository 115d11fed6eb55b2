"""Presets, and the runner that turns their steps into work."""
