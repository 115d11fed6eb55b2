"""The records. Times are seconds since 1970. Any change here needs a migration."""

from inkloop.store.tables.base import Record, new_id
from inkloop.store.tables.documents import Benchmark, Document, Export, PresetVersion, Source
from inkloop.store.tables.pages import PAGE_IS_OPEN, PAGE_IS_VERIFIED, Cursor, Page, Reading, Revision
from inkloop.store.tables.people import Account, Invitation, Member, SignInTries, Token, Workspace
from inkloop.store.tables.words import Correction, IndexEntry, LexiconWord, Occurrence, SearchTerm
from inkloop.store.tables.work import CachedReply, Charge, EngineState, FollowUp, StepResult, Tally, Task, Training

__all__ = [
    "PAGE_IS_OPEN",
    "PAGE_IS_VERIFIED",
    "Account",
    "Benchmark",
    "CachedReply",
    "Charge",
    "Correction",
    "Cursor",
    "Document",
    "EngineState",
    "Export",
    "FollowUp",
    "IndexEntry",
    "Invitation",
    "LexiconWord",
    "Member",
    "Occurrence",
    "Page",
    "PresetVersion",
    "Reading",
    "Record",
    "Revision",
    "SearchTerm",
    "SignInTries",
    "Source",
    "StepResult",
    "Tally",
    "Task",
    "Token",
    "Training",
    "Workspace",
    "new_id",
]
