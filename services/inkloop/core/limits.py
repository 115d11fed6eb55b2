"""The stated limits on what users bring. Those on one page's image stand beside the code that renders it."""

FILE_BYTES = 4 * 1024**3
DOCUMENT_PAGES = 10_000
FILES = 40_000  # in a batch or a ZIP: each page with its transcriptions
UNPACKED_BYTES = 64 * 1024**3  # of one ZIP
MANIFEST_BYTES = 50_000_000
TRANSCRIPTION_BYTES = 100_000_000
FILES_PER_CALL = 500
PAGE_TEXT_CHARACTERS = 200_000  # a newspaper's page has about 50,000
PAGE_ENTRIES = 10_000  # records, lines, regions or tags
COLUMNS = 100
NOTE_CHARACTERS = 5000  # of a tag
NAME_CHARACTERS = 500
PRESET_BYTES = 500_000
BUDGET_USD = 1_000_000
LIST_ITEMS = 200
LINK_SECONDS = 3600
SESSION_SECONDS = 30 * 24 * 3600
