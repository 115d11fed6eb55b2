"""Pages as people see them, and what they decide about each."""
