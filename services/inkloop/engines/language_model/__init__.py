"""Engines that are shown the verified text in their prompt."""
