"""Accounts, presets, documents and uploads; splits files into pages."""
