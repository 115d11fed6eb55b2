"""What callers need to know without loading the numerical libraries."""

# Part of each features blob's key. Raise it whenever the same image would give different features.
FEATURES_VERSION: str = "3"

# How many of the most recently confirmed pages a refit trains on, which bounds its cost.
TRAINING_PAGES: int = 16
