"""Records, blobs, tasks and the queue. Only the three adapters know which size is running."""
