"""Reads what a person has drawn on a page, at once and in this service, since transcribers may be busy or absent."""

from collections.abc import Sequence

from inkloop.core.errors import BadInput, Conflict, TooLarge, WrongState
from inkloop.core.layout import Column, Layout, Line, Point, Region, RegionKind, unnamed_column
from inkloop.core.layout_checks import check, check_outline
from inkloop.core.presets.preset import Preset
from inkloop.core.tables import columns_of
from inkloop.documents import preset_versions
from inkloop.documents.pages import find_page
from inkloop.engines.local.engine import LocalEngine
from inkloop.rpc.layouts import corners_of, layout_message
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Document, Page
from inkloop.v1 import transcribe_pb2
from inkloop.v1 import verify_pb2 as pb

CALL_SECONDS, CALL_MEGABYTES = 50, 1500  # of the child, which starts with the first call
MOST_LINES, MOST_TABLES, MOST_POINTS = 20, 20, 2000
SHORTEST = 4  # pixels


async def read_lines(
    store: Store, engine: LocalEngine, workspace: str, request: pb.ReadLinesRequest
) -> transcribe_pb2.Layout:
    if not request.lines:
        raise BadInput("There is no line to read. Give at least one, with a baseline or a polygon.")
    if len(request.lines) > MOST_LINES:
        raise TooLarge(f"At most {MOST_LINES} lines are read at once. Send the others in another call.")
    document, page, preset = await drawn_on(store, workspace, request)
    lines = [_checked(line, f"Line {number}", page) for number, line in enumerate(request.lines, 1)]
    columns = columns_of(preset, document.columns)
    return layout_message(Layout(lines=await engine.read_lines(document, page.image_hash, columns, lines)))


async def read_table(
    store: Store, engine: LocalEngine, workspace: str, request: pb.ReadTableRequest
) -> transcribe_pb2.Layout:
    document, page, _ = await drawn_on(store, workspace, request)
    if not request.tables:
        raise BadInput("There is no table to read. Give at least one, with its polygon and its columns.")
    if len(request.tables) > MOST_TABLES:
        raise TooLarge(f"A page is read with at most {MOST_TABLES} tables.")
    tables = [_checked_table(table, f"Table {number}", page) for number, table in enumerate(request.tables, 1)]
    check(Layout(lines=[], regions=tables))
    return layout_message(await engine.read_table(document, page.image_hash, tables))


async def drawn_on(
    store: Store, workspace: str, request: pb.ReadLinesRequest | pb.ReadTableRequest
) -> tuple[Document, Page, Preset]:
    async with store.database.read() as session:
        document = await get_document(session, request.document_id, workspace)
        page = await find_page(session, document, request.page)
        preset = await preset_versions.of_document(session, document)
    if not page.image_hash:
        raise WrongState(f"Page {page.number} has no image to read from.")
    if request.image_hash not in ("", page.image_hash):
        raise Conflict(f"Page {page.number} has another image than the one that was drawn on. Look at it again.")
    return document, page, preset


def on_the_page(given: Sequence[transcribe_pb2.Point], whose: str, page: Page) -> list[Point]:
    """A pointer may slip over the page's edge."""
    if len(given) > MOST_POINTS:
        raise TooLarge(f"{whose} has more than {MOST_POINTS:,} points. Draw it with fewer.")
    points = [(min(max(x, 0), page.width), min(max(y, 0), page.height)) for x, y in corners_of(given)]
    if points and max(max(values) - min(values) for values in zip(*points, strict=True)) < SHORTEST:
        raise BadInput(f"{whose} is only a dot, or lies outside the page's {page.width} by {page.height} pixels.")
    return points


def _checked(line: transcribe_pb2.Line, whose: str, page: Page) -> Line:
    polygon, baseline = on_the_page(line.polygon, whose, page), on_the_page(line.baseline, whose, page)
    check_outline(polygon, whose)
    if not polygon and not baseline:
        raise BadInput(f"{whose} has no place. Give it a baseline or a polygon.")
    return Line(id=line.id, text="", polygon=polygon, baseline=baseline)


def _checked_table(table: transcribe_pb2.Region, whose: str, page: Page) -> Region:
    if not (polygon := on_the_page(table.polygon, whose, page)):
        raise BadInput(f"{whose} has no place. Give it a polygon.")
    check_outline(polygon, whose)
    if not table.columns:
        raise BadInput(f"{whose} has no columns. Give it at least one.")
    columns = []
    for index, column in enumerate(table.columns):
        border = on_the_page(column.border, f"The border of column {index + 1}", page)
        if index and not border:
            raise BadInput(f"{whose} has no border for column {index + 1}. Only the first column needs none.")
        columns.append(Column(name=column.name or unnamed_column(index), border=border))
    return Region(id=table.id, kind=RegionKind.TABLE, polygon=polygon, label=table.label, columns=columns)
