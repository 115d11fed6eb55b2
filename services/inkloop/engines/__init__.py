"""Everything that reads a page: the local engine, kraken models, language models and OCR services."""
