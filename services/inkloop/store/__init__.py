"""Storage only: the database and its tables, blobs and wakers. Only the adapters know which size is running."""
