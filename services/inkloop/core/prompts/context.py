"""What a language model is shown beside a page, cut down to a budget of tokens."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace


@dataclass(frozen=True)
class VerifiedPage:
    number: int
    text: str
    image_hash: str = ""


@dataclass(frozen=True)
class Context:
    glossary: Mapping[str, str]
    lexicon: tuple[str, ...] = ()
    neighbours: tuple[VerifiedPage, ...] = ()
    example: VerifiedPage | None = None
    draft: str = ""

    @property
    def tokens(self) -> int:
        pages = [page.text for page in (*self.neighbours, self.example) if page]
        return sum(map(tokens_of, (*self.glossary, *self.glossary.values(), *self.lexicon, *pages, self.draft)))

    @property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()


def tokens_of(text: str) -> int:
    """An estimate that needs no tokeniser. Old spellings take more tokens than today's prose."""
    return 1 + len(text.encode()) // 3 if text else 0


def fit(context: Context, budget: int) -> Context:
    """Takes the lexicon and the neighbours best first, drops from their ends, and gives them in a stable order."""
    lexicon, neighbours, excess = list(context.lexicon), list(context.neighbours), context.tokens - budget
    while excess > 0 and (lexicon or neighbours):
        excess -= tokens_of(lexicon.pop() if lexicon else neighbours.pop().text)
    in_order = tuple(sorted(neighbours, key=lambda page: page.number))
    context = replace(context, lexicon=tuple(sorted(lexicon)), neighbours=in_order)
    if context.tokens > budget:
        context = replace(context, example=None)
    return replace(context, draft="") if context.tokens > budget else context
