"""Any recognition model of kraken's as an engine, with the local engine's layout, learning and doubts on top."""
