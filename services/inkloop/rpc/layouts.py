"""A page's layout as messages, and back."""

from collections.abc import Iterable, Sequence

from inkloop.core.errors import BadInput
from inkloop.core.layout import Cell, Column, Layout, Line, Point, Region, RegionKind, Tag, Word
from inkloop.v1 import transcribe_pb2 as pb


def layout_message(layout: Layout) -> pb.Layout:
    return pb.Layout(lines=map(line_message, layout.lines), regions=map(region_message, layout.regions))


def line_message(line: Line) -> pb.Line:
    return pb.Line(
        id=line.id,
        text=line.text,
        polygon=points(line.polygon),
        baseline=points(line.baseline),
        region=line.region,
        row=line.row,
        column=line.column,
        tags=[pb.Tag(**vars(tag)) for tag in line.tags],
        label=line.label,
        words=[pb.Word(**vars(word)) for word in line.words],
    )


def region_message(region: Region) -> pb.Region:
    return pb.Region(
        id=region.id,
        kind=region.kind,
        polygon=points(region.polygon),
        label=region.label,
        columns=[pb.Column(name=column.name, border=points(column.border)) for column in region.columns],
        cells=[pb.Cell(**cell.model_dump(exclude={"polygon"}), polygon=points(cell.polygon)) for cell in region.cells],
    )


def points(corners: Sequence[Point]) -> list[pb.Point]:
    return [pb.Point(x=x, y=y) for x, y in corners]


def layout_of(lines: Iterable[pb.Line], regions: Iterable[pb.Region]) -> Layout:
    return Layout(lines=list(map(line_of, lines)), regions=list(map(region_of, regions)))


def line_of(line: pb.Line) -> Line:
    return Line(
        id=line.id,
        text=line.text,
        polygon=corners_of(line.polygon),
        baseline=corners_of(line.baseline),
        region=line.region,
        row=line.row,
        column=line.column,
        tags=list(map(_tag_of, line.tags)),
        label=line.label,
        words=[Word(**{field.name: value for field, value in word.ListFields()}) for word in line.words if word.text],
    )


def region_of(region: pb.Region) -> Region:
    if region.kind not in ("", *RegionKind):
        raise BadInput(f"A region's kind is one of: {', '.join(RegionKind)}.")
    return Region(
        id=region.id,
        kind=RegionKind(region.kind or RegionKind.TEXT),
        polygon=corners_of(region.polygon),
        label=region.label,
        columns=[Column(name=column.name, border=corners_of(column.border)) for column in region.columns],
        cells=list(map(_cell_of, region.cells)),
    )


def corners_of(given: Iterable[pb.Point]) -> list[Point]:
    return [(point.x, point.y) for point in given]


def _tag_of(tag: pb.Tag) -> Tag:
    return Tag(
        kind=tag.kind,
        start=tag.start,
        end=tag.end,
        value=tag.value,
        continued=tag.continued,
        attributes=dict(tag.attributes),
    )


def _cell_of(cell: pb.Cell) -> Cell:
    return Cell(
        row=cell.row,
        column=cell.column,
        row_span=cell.row_span or 1,
        column_span=cell.column_span or 1,
        polygon=corners_of(cell.polygon),
    )
