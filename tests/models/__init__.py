"""A package, so that its servers stop after its last test. Otherwise they would run until the very end."""
