"""The local engine's CPU work, from bytes to bytes or text. Only the children that call it load the networks."""

from collections.abc import Sequence

from inkloop.core.layout import Layout, Line, Region
from inkloop.core.reading import Transcript

# A page's features and its verified text. The features of the lines that `missed_lines` gave may follow, and whether
# all of the page is verified.
Verified = (
    tuple[bytes, str | Layout]
    | tuple[bytes, str | Layout, bytes | None]
    | tuple[bytes, str | Layout, bytes | None, bool]
)


def extract(image: bytes, is_table: bool = False) -> bytes:
    """The features of a JPEG or PNG, for a document that has learned nothing."""
    from inkloop.engines.local import features, register_page

    return features.Features.from_page(register_page.find_rows(image, is_table=is_table)).to_bytes()


def extract_closely(image: bytes, is_table: bool = False, trained: bytes | None = None) -> bytes:
    """Its features for learning, and for reading with a hand. `trained` is the document's own recogniser."""
    from inkloop.engines.local import features, register_page
    from inkloop.engines.local.recognition.recogniser import load_trained

    upright = register_page.find_rows(image, is_table=is_table)
    return features.Features.from_page(upright, load_trained(trained), closely=True).to_bytes()


def extract_lines(image: bytes, lines: Sequence[Line], page: bytes) -> bytes:
    """A row for each line, seen as `extract` saw the page."""
    from inkloop.engines.local import drawn_lines
    from inkloop.engines.local.features import Features

    return Features.from_page(drawn_lines.find_rows(image, lines, Features.from_bytes(page))).to_bytes()


def extract_lines_closely(image: bytes, lines: Sequence[Line], page: bytes, trained: bytes | None = None) -> bytes:
    from inkloop.engines.local import drawn_lines
    from inkloop.engines.local.features import Features
    from inkloop.engines.local.recognition.recogniser import load_trained

    rows = drawn_lines.find_rows(image, lines, Features.from_bytes(page))
    return Features.from_page(rows, load_trained(trained), closely=True).to_bytes()


def missed_lines(features: bytes, layout: Layout) -> list[Line]:
    """The places of the verified lines that are none of the page's rows."""
    from inkloop.engines.local.features import Features
    from inkloop.engines.local.learning import places

    return places.missed(Features.from_bytes(features), layout)


def read_lines(
    image: bytes, lines: Sequence[Line], features: bytes | None, hand: bytes | None, trained: bytes | None
) -> list[Line]:
    """Strokes or outlines, each with its text, outline and baseline. `features` are the page's, if it has any."""
    from inkloop.engines.local import drawn_lines
    from inkloop.engines.local.decoding.decode import read_drawn
    from inkloop.engines.local.features import Features
    from inkloop.engines.local.hand import load_hand
    from inkloop.engines.local.recognition.recogniser import load_trained

    page = Features.from_bytes(features) if features else None
    drawn = Features.from_page(drawn_lines.find_rows(image, lines, page), load_trained(trained), closely=bool(hand))
    read = read_drawn(drawn, page, load_hand(hand))
    return [line.model_copy(update={"id": given.id}) for line, given in zip(read, lines, strict=True)]


def decode(
    features: bytes, hand: bytes | None, columns: Sequence[str] = (), tables: Sequence[Region] = ()
) -> Transcript:
    """A page's lines in reading order, read with what `fit` learned if there is a hand.

    A register's page is read within the `tables` that a person drew, or has its `columns` found: those that are named,
    or as many as there are.
    """
    from inkloop.engines.local.decoding.decode import read_page
    from inkloop.engines.local.decoding.register import read_register
    from inkloop.engines.local.features import Features
    from inkloop.engines.local.hand import load_hand

    page = Features.from_bytes(features)
    if page.ruling:
        return read_register(page, page.ruling, load_hand(hand), columns, tables)
    return read_page(page, load_hand(hand))


def fit(pages: Sequence[Verified], texts: Sequence[str]) -> bytes:
    """A hand, from the features and confirmed text of some pages, and the confirmed texts of all."""
    from inkloop.engines.local.learning.learn import VerifiedPage, learn

    return learn([VerifiedPage.of(*page) for page in pages], texts).to_bytes()
