"""A workspace's presets: publishing them, and giving one to a document."""
