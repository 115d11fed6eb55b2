"""With this file, pytest names the folder `kubernetes` tests.kubernetes, which hides no library."""
