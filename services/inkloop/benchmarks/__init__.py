"""Stored benchmarks, and their reports."""
