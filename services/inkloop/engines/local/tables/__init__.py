"""Registers: from the ink of a page to columns, entries and cells, and what verified pages teach about those."""
