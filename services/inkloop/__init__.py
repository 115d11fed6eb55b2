"""inkloop turns scanned handwriting and print into verified text."""
