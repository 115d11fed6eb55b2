"""The `inkloop` command. Heavy modules are imported where they are used, so that it starts fast."""
