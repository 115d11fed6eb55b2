"""Checks a set-up, and says what to mend. Each check stands alone, and none changes anything."""
