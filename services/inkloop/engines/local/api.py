"""The local engine's CPU work, from bytes to bytes or text. Only the children that call it load the networks."""

from collections.abc import Sequence

from inkloop.core.reading import Transcript


def extract(image: bytes, is_table: bool = False) -> bytes:
    """The features of a JPEG or PNG, for a document that has learned nothing."""
    from inkloop.engines.local import features, page

    return features.Features.from_page(page.find_rows(page.decoded(image), is_table=is_table)).to_bytes()


def extract_closely(image: bytes, is_table: bool = False, trained: bytes | None = None) -> bytes:
    """Its features for learning, and for reading with a hand. `trained` is the document's own recogniser."""
    from inkloop.engines.local import features, page
    from inkloop.engines.local.recognition.recogniser import load_trained

    upright = page.find_rows(page.decoded(image), is_table=is_table)
    return features.Features.from_page(upright, load_trained(trained), closely=True).to_bytes()


def decode(features: bytes, hand: bytes | None) -> Transcript:
    """A page's lines in reading order, read with what `fit` learned if there is a hand."""
    from inkloop.engines.local.decoding.decode import read_page
    from inkloop.engines.local.features import Features
    from inkloop.engines.local.hand import load_hand

    return read_page(Features.from_bytes(features), load_hand(hand))


def fit(pages: Sequence[tuple[bytes, str]], texts: Sequence[str]) -> bytes:
    """A hand, from the features and confirmed text of some pages, and the confirmed texts of all."""
    from inkloop.engines.local.learning.learn import learn

    return learn(pages, texts).to_bytes()
