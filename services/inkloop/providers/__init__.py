"""Paid engines' settings, prices and clients. Transcribe calls them, and ingest checks them."""
