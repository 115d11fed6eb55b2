"""Writes documents out, with one module for each format."""
