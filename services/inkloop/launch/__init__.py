"""Starts the services: all in one process (`local`), or one on the real servers (`cluster`)."""
