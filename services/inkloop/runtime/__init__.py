"""What every process stands on: child processes, guarded HTTP, logs and traces."""
