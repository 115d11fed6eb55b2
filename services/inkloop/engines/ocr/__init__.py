"""Engines that take an image and no context, and charge by the page."""
