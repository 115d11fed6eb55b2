"""The queue: tasks, the claims on them, and the worker that runs them."""
