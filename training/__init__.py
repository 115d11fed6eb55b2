"""How the shipped reader is made. It is not part of the wheel."""
