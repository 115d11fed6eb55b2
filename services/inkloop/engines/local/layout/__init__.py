"""Where a page's writing is, and in what order it is read."""
