"""The Kubernetes operator: runs TranscriptionJobs, and scales the transcribers."""
