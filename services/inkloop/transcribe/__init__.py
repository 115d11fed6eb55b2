"""Runs the steps of pages, and refits what the local engine learns."""
