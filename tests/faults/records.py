"""What the database and the bucket hold at the end, with a journal of what changed on the way."""

import json

from minio import Minio

TABLES = ("documents", "pages", "readings", "revisions", "step_results", "follow_ups", "tasks", "charges")
TABLES += ("occurrences", "lexicon_words", "cached_replies", "journal")

# An entry commits with its change, so the journal shows what no later look could: a row that was written twice.
JOURNAL = """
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


def read(cluster):
    found = {}
    for table in TABLES:
        found[table] = [json.loads("|".join(row)) for row in cluster.sql(f"SELECT to_jsonb(it) FROM {table} it")]
    found["journal"].sort(key=lambda entry: entry["number"])
    s3 = cluster.settings["s3"]
    client = Minio(
        endpoint=s3["url"].removeprefix("http://"),
        access_key=s3["access_key"],
        secret_key=s3["secret_key"],
        secure=False,
    )
    return found | {"blobs": [it.object_name for it in client.list_objects(bucket_name=s3["bucket"], recursive=True)]}
