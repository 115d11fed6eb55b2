"""Gives pages the text of transcription files: those beside new scans, and those that come later."""
