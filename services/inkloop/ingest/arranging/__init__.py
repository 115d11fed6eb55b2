"""Turning, cutting and moving a document's pages."""
