"""What the database and the blob store hold at the end, with a journal of what changed on the way."""

import asyncio
from contextlib import suppress

from inkloop.doctor import files
from inkloop.doctor.findings import Fault
from inkloop.store import integrity

TABLES = ("documents", "pages", "readings", "revisions", "step_results", "follow_ups", "tasks", "charges")
TABLES += ("occurrences", "lexicon_words", "cached_replies", "journal")

# An entry commits with its change, so the journal shows what no later look could: a row that was written twice.
POSTGRESQL_JOURNAL = """
CREATE TABLE journal (number bigserial, who text, "table" text, change text, "row" jsonb);
CREATE INDEX ON journal (("row" ->> 'claim'));
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO journal (who, "table", change, "row")
  VALUES (current_setting('application_name'), TG_TABLE_NAME, TG_OP, to_jsonb(coalesce(NEW, OLD)));
  RETURN NULL;
END $$;
CREATE TRIGGER note AFTER INSERT OR UPDATE ON step_results FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER note AFTER UPDATE OR DELETE ON revisions FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER note AFTER UPDATE OF text, records, blob_key ON readings FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER note AFTER UPDATE ON documents FOR EACH ROW WHEN (NEW.spent > NEW.budget) EXECUTE FUNCTION note();
CREATE TRIGGER note AFTER UPDATE ON tasks FOR EACH ROW
  WHEN (NEW.claim IS DISTINCT FROM OLD.claim) EXECUTE FUNCTION note();
CREATE TRIGGER note_new AFTER INSERT ON tasks FOR EACH ROW WHEN (NEW.claim IS NOT NULL) EXECUTE FUNCTION note();
"""


def _sqlite_trigger(event, table, columns, condition="1"):
    change = event.split()[0]
    version = "OLD" if change == "DELETE" else "NEW"
    row = ", ".join(f"'{column}', {version}.{column}" for column in columns.split())
    return (
        f"CREATE TRIGGER note_{change}_{table} AFTER {event} ON {table} WHEN {condition} "
        f"BEGIN INSERT INTO journal VALUES ('{table}', '{change}', json_object({row})); END"
    )


SQLITE_JOURNAL = (
    'CREATE TABLE journal ("table", change, "row")',
    _sqlite_trigger("INSERT", "step_results", "page_id run step item blob_key"),
    _sqlite_trigger("UPDATE", "step_results", "page_id run step item blob_key"),
    _sqlite_trigger("UPDATE", "revisions", "id page_id"),
    _sqlite_trigger("DELETE", "revisions", "id page_id"),
    _sqlite_trigger("UPDATE OF text, records, blob_key", "readings", "id page_id"),
    _sqlite_trigger("UPDATE", "documents", "title spent budget", "NEW.spent > NEW.budget"),
    _sqlite_trigger("UPDATE", "tasks", "page_id kind subject item claim", "NEW.claim IS NOT OLD.claim"),
    _sqlite_trigger("INSERT", "tasks", "page_id kind subject item claim", "NEW.claim IS NOT NULL"),
)


def read(size):
    found = {table: size.rows(table) for table in TABLES}
    found["journal"].sort(key=lambda entry: entry["number"])
    return found | asyncio.run(_blobs(size.place))


async def _blobs(place):
    """Nothing but a browser reads a thumbnail, so it is `doctor --all` that makes a damaged one again."""
    blobs = place.blobs(read_only=False)
    async with place.database() as database:
        with suppress(Fault):
            await files.check_and_remake_all(database, blobs)
    keys = [blob.key for blob in await blobs.listed("")]
    thumbnails = [key for key in keys if "/thumbnails/" in key]
    return {
        "blobs": keys,
        "damaged_thumbnails": [key for key in thumbnails if not await integrity.is_whole(blobs, key)],
    }
