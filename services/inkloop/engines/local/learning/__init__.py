"""The instant refit: from confirmed pages to a hand."""
