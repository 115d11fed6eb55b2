"""LexiconService."""

from sqlalchemy import select

from inkloop import documents
from inkloop.core.paging import page_size, read_token
from inkloop.core.text import lexicon as rules
from inkloop.rpc.access import Context, caller
from inkloop.store.store import Store, get_document
from inkloop.store.tables import LexiconWord, Occurrence, Page
from inkloop.v1 import lexicon_pb2 as pb
from inkloop.v1.lexicon_pb2_grpc import LexiconServiceServicer
from inkloop.verify import lexicon


class LexiconService(LexiconServiceServicer):
    def __init__(self, store: Store) -> None:
        self.store = store

    async def ListWords(self, request: pb.ListWordsRequest, context: Context) -> pb.ListWordsResponse:
        size, start = page_size(request.page_size), int(read_token(request.page_token or "0"))
        async with self.store.database.read() as session:
            query = lexicon.commonest(await get_document(session, request.document_id, caller().workspace))
            if request.prefix:
                query = query.where(LexiconWord.word.istartswith(rules.normal(request.prefix), autoescape=True))
            found = (await session.scalars(query.offset(start).limit(size + 1))).all()
        return pb.ListWordsResponse(
            words=[
                pb.LexiconWord(word=entry.word, pages=entry.pages, typed=entry.typed_pages > 0, struck=entry.struck)
                for entry in found[:size]
            ],
            next_page_token=str(start + size) if len(found) > size else "",
        )

    async def ListWordPages(self, request: pb.ListWordPagesRequest, context: Context) -> pb.ListWordPagesResponse:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            with_word = select(Page.number).join(Occurrence).order_by(Page.number)
            with_word = with_word.where(Occurrence.document_id == document.id, Occurrence.word == request.word)
            return pb.ListWordPagesResponse(numbers=await session.scalars(with_word))

    async def StrikeWord(self, request: pb.StrikeWordRequest, context: Context) -> pb.StrikeWordResponse:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            return pb.StrikeWordResponse(
                outdated=await lexicon.strike(change, request.word, struck=not request.restore)
            )

    async def DismissSuggestion(
        self, request: pb.DismissSuggestionRequest, context: Context
    ) -> pb.DismissSuggestionResponse:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            await lexicon.dismiss(change, request.wrong, request.right)
        return pb.DismissSuggestionResponse()
