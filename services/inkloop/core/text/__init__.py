"""Rules about transcribed text."""
