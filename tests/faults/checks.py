"""The invariants, as pure functions of a history and the final records. Each yields what it finds wrong."""

from collections import Counter, defaultdict

from inkloop.core.text.lexicon import words
from inkloop.engines.setbacks import FAULTS, MOST_FREE_TRIES

DECISIONS = {"ConfirmPage": ("confirmed", "corrected"), "SkipPage": ("skipped",), "UndoPage": ("undone",)}
VERIFIED = DECISIONS["ConfirmPage"]
DIED = "Its worker died"  # the only failure that faults may cause, but for a page that an engine fails for
ENGINE_ERROR = "The server had an error."  # the model's own words


def violations(history, records):
    return [f"{check.__name__}: {fault}" for check in CHECKS for fault in check(history, records)]


def no_decision_is_lost(history, records):
    revisions, readings = _by("request_id", records["revisions"]), _by("id", records["readings"])
    for operation in _decisions(history):
        request, stored = operation.fields, revisions[operation.fields["request_id"]]
        if len(stored) != (operation.attempts[-1] == "ok"):
            yield f"{request['request_id']} ended as {operation.attempts} and has {len(stored)} revisions"
        elif stored:
            seen = [reading["text"] for reading in readings[request.get("reading_id")]]
            text = request.get("text", "".join(seen))
            sent = (request["page"], request["base_revision"] + 1, operation.who, text)
            kept = tuple(stored[0][name] for name in ("page_id", "number", "author", "text"))
            if kept != sent or stored[0]["action"] not in DECISIONS[operation.name]:
                yield f"{sent} was stored as {stored[0]}"


def only_people_decide(history, records):
    asked, revisions = {it.fields["request_id"] for it in _decisions(history)}, _by("page_id", records["revisions"])
    yield from (f"nobody asked for {it}" for it in records["revisions"] if it["request_id"] not in asked)
    for page in records["pages"]:
        standing = []
        for revision in sorted(revisions[page["id"]], key=lambda it: it["number"]):
            standing = standing[:-1] if revision["action"] == "undone" else [*standing, revision]
        expected = (standing[-1]["id"], standing[-1]["action"]) if standing else (None, None)
        if (page["standing_revision_id"], page["verdict"], page["revisions"]) != (
            *expected,
            len(revisions[page["id"]]),
        ):
            yield f"page {page['id']} is {page['verdict']}, but its revisions make it {expected}"


def only_verified_text_teaches(history, records):
    texts, taught = {it["id"]: it["text"] for it in records["revisions"]}, _by("page_id", records["occurrences"])
    for page in records["pages"]:
        text = texts.get(page["standing_revision_id"], "") if page["verdict"] in VERIFIED else ""
        if {it["word"] for it in taught[page["id"]]} != set(words(text)):
            yield f"page {page['id']} with the verified text {text!r} taught {taught[page['id']]}"
    sums = Counter({(it["document_id"], it["word"]): it["pages"] for it in records["lexicon_words"]})
    if sums != Counter((it["document_id"], it["word"]) for it in records["occurrences"]):
        yield "the lexicon is not the sum of the pages' words"


def no_reading_is_swapped(history, records):
    last = {}
    for operation in history.operations:
        before, last[operation.who] = last.get(operation.who), operation
        held = operation.name == "GetPage" and operation.reply and _reading_id(before.reply)
        if held and _reading_id(operation.reply) != held:
            yield f"{operation.who} opened reading {held}, and was then shown {_reading_id(operation.reply)}"


def no_page_is_stuck(history, records):
    yield from (f"a task is left: {task}" for task in records["tasks"] if task["kind"] != "expire")
    pages, follow_ups = _by("document_id", records["pages"]), _by("page_id", records["follow_ups"])
    readings = {reading["id"] for reading in records["readings"]}
    for document in records["documents"]:
        own, given = pages[document["id"]], history.pages.get(document["id"], 0)
        if sorted(it["number"] for it in own) != list(range(1, given + 1)) and DIED not in document["reason"]:
            yield f"{document['title']} was given {given} pages, and has {len(own)}: {document['reason']}"
        is_open = any(not it["verdict"] and it["progress"] not in ("blank", "failed") for it in own)
        if document["done"] != (document["ingest"] == "finished" and not is_open):
            yield f"{document['title']} has done = {document['done']}"
        for page in own:
            ended = {
                "transcribed": page["reading_id"] in readings,
                "blank": "blank" in page["source_name"],
                "failed": DIED in page["failure"]
                or ENGINE_ERROR in page["failure"]
                or ("broken" in page["source_name"] and page["failure"]),
                "pending": page["verdict"],  # a person closed it first
            }
            if not ended.get(page["progress"]):
                yield f"page {page['id']} of {document['title']} is {page['progress']}: {page['failure']}"
            followed = any("clean_text" in it["layers"] or DIED in it["failure"] for it in follow_ups[page["id"]])
            if document["follows_up"] and page["verdict"] in VERIFIED and not followed:
                yield f"the step after page {page['id']}'s verification left {follow_ups[page['id']]}"


def no_result_is_recorded_twice(history, records):
    """Or by a worker whose claim had gone to another."""
    claims, recorded, kept = {}, set(), {page["id"] for page in records["pages"]}
    for entry in records["journal"]:
        row = entry["row"]
        if entry["table"] == "tasks":
            claims[row["page_id"], row["kind"], row["subject"], row["item"]] = (
                row["claim"] and entry["who"],
                row["claim"],
            )
        elif entry["table"] == "step_results" and row["step"] != "verify":
            kind = "step" if row["run"] else "follow-up"
            who, claim = claims.pop((row["page_id"], kind, row["step"], row["item"]), (None, None))
            if (key := (row["page_id"], row["run"], row["step"], row["item"])) in recorded and row["run"]:
                yield f"{key} was recorded again by {entry['who']}"
            elif who != entry["who"] or (row["blob_key"] and claim not in row["blob_key"]):
                yield f"{key} was recorded by {entry['who']}, without the claim"
            recorded.add(key)
        elif entry["table"] in ("readings", "revisions") and row["page_id"] in kept:
            yield f"{entry['change']} of {row}"
    runs = Counter((reading["page_id"], reading["run"]) for reading in records["readings"])
    yield from (f"run {run} has {count} readings" for run, count in runs.items() if count > 1)


def nothing_is_overspent(history, records):
    for entry in records["journal"]:
        if entry["table"] == "documents":
            yield f"{entry['row']['title']} once stood at {entry['row']['spent']} of {entry['row']['budget']}"
    charges = _by("document_id", records["charges"])
    for document in records["documents"]:
        own, served = charges[document["id"]], Counter(history.served.get(document["title"], []))
        if not sum(it["micros"] for it in own) == document["spent"] <= document["budget"]:
            yield f"{document['title']} has spent {document['spent']}, which its charges or budget do not allow"
        exact = Counter(it["micros"] for it in own if it["engine"] == "model" and it["micros"] and not it["estimated"])
        if exact - served:
            yield f"{document['title']} was charged for replies that nobody gave: {exact - served}"
        unsettled = sorted((served - exact).elements(), reverse=True)
        worst_cases = sorted((it["micros"] for it in own if it["estimated"]), reverse=True)
        if len(unsettled) > len(worst_cases) or any(map(int.__gt__, unsettled, worst_cases)):
            yield f"{document['title']} had replies for {unsettled}, and estimates of only {worst_cases}"
    if history.ocr_pages > (paid := sum(it["engine"] == "ocr" and it["micros"] > 0 for it in records["charges"])):
        yield f"the OCR service took {history.ocr_pages} pages, and {paid} were charged"


def exports_say_what_is_verified(history, records):
    pages, revisions = _by("document_id", records["pages"]), _by("page_id", records["revisions"])
    for document_id, export in history.exports:
        if isinstance(export, str):
            yield from [f"an export failed: {export}"] * (DIED not in export)
            continue
        ids = {page["number"]: page["id"] for page in pages[document_id]}
        if [page["number"] for page in export["pages"]] != sorted(ids):
            yield f"an export of {document_id} has {len(export['pages'])} pages of {len(ids)}"
        for page in export["pages"]:
            by_people = [it["text"] for it in revisions[ids.get(page["number"])] if it["action"] in VERIFIED]
            if page["verified"] != (page["state"] in VERIFIED) or (page["verified"] and page["text"] not in by_people):
                yield f"an export of {document_id} has {page}"


def only_deleted_things_are_gone(history, records):
    deleted, blobs = _deleted(history), set(records["blobs"])
    if (kept := {it["id"] for it in records["documents"]}) != history.pages.keys() - deleted:
        yield f"these documents are missing, or should be: {kept ^ (history.pages.keys() - deleted)}"
    yield from (f"{key} outlived its document" for key in blobs if deleted & set(key.split("/")))
    named = [it["blob_key"] for it in (*records["readings"], *records["step_results"], *records["cached_replies"])]
    named += {document["hand_key"] for document in records["documents"]} - set(history.damaged)  # until it is needed
    yield from (f"{key} is named by a record, and missing" for key in named if key and key not in blobs)


def a_bad_page_costs_only_itself(history, records):
    pages, charges = _by("document_id", records["pages"]), _by("page_id", records["charges"])
    for document in records["documents"]:
        failed = [page for page in pages[document["id"]] if ENGINE_ERROR in page["failure"]]
        if len(failed) > (document["title"] in history.bad_pages):
            yield f"the engine's error cost {document['title']} {len(failed)} pages"
        if document["stop"]:
            yield f"{document['title']} has stopped: {document['reason']}"
    for page in records["pages"]:
        if (tries := sum(charge["outcome"] in FAULTS for charge in charges[page["id"]])) > MOST_FREE_TRIES * page[
            "run"
        ]:
            yield f"page {page['id']} was tried {tries} times in {page['run']} runs"


def what_was_derived_is_derived_again(history, records):
    taught, blobs = (
        {page["document_id"] for page in records["pages"] if page["verdict"] in VERIFIED},
        set(records["blobs"]),
    )
    for document in records["documents"]:
        failure = document["refit_failure"] or ""
        if DIED not in failure and (
            failure or (document["learns"] and document["id"] in taught and not document["hand_key"])
        ):
            yield f"{document['title']} has not learned from its verified pages. {failure}"
    yield from (f"{key} is still damaged" for key in records["damaged_thumbnails"])
    for page in records["pages"]:
        if page["image_hash"] and f"default/{page['document_id']}/thumbnails/{page['image_hash']}.jpg" not in blobs:
            yield f"page {page['id']} has no thumbnail"


def an_absent_folder_is_an_outage(history, records):
    for health, written in history.absences:
        if health != 503 or written:
            yield f"/healthz answered {health}, and the mount point held {written}"


def errors_name_their_cause(history, records):
    yield from (f"{it.name} met an internal error" for it in history.operations if "InkloopError" in it.attempts)


CHECKS = (
    no_decision_is_lost,
    only_people_decide,
    only_verified_text_teaches,
    no_reading_is_swapped,
    no_page_is_stuck,
    no_result_is_recorded_twice,
    nothing_is_overspent,
    exports_say_what_is_verified,
    only_deleted_things_are_gone,
    a_bad_page_costs_only_itself,
    what_was_derived_is_derived_again,
    an_absent_folder_is_an_outage,
    errors_name_their_cause,
)


def _decisions(history):
    deleted = _deleted(history)
    return [it for it in history.operations if it.name in DECISIONS and it.fields["document_id"] not in deleted]


def _deleted(history):
    return {it.fields["document_id"] for it in history.operations if it.name == "DeleteDocument"}


def _reading_id(page):
    return page.get("reading", {}).get("id")


def _by(column, rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
