"""Backups: one archive of the rows and blobs, the same for a laptop's folder and a cluster."""
