"""The engine that needs no key, network or GPU, and learns a hand from confirmed pages."""
