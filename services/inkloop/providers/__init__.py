"""Language models: their settings, prices and clients. Transcribe calls them, and ingest checks them."""
