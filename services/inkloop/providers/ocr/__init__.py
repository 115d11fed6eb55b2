"""OCR services. Nothing here retries: every submission must have its own charge."""
