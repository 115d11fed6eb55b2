"""The rules that the services share. Every change to a document or its pages begins here."""

from inkloop.documents.changes import change, holding, holding_any

__all__ = ["change", "holding", "holding_any"]
