"""The verify service, put together."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from inkloop.config import Config
from inkloop.engines.local.engine import LocalEngine
from inkloop.rpc.server import Services
from inkloop.runtime.children import Children
from inkloop.store.store import Store
from inkloop.v1.lexicon_pb2_grpc import add_LexiconServiceServicer_to_server
from inkloop.v1.review_pb2_grpc import add_ReviewServiceServicer_to_server
from inkloop.v1.verify_pb2_grpc import add_VerifyServiceServicer_to_server
from inkloop.verify import drawn
from inkloop.verify.lexicon_service import LexiconService
from inkloop.verify.review_service import ReviewService
from inkloop.verify.service import VerifyService


@asynccontextmanager
async def running(store: Store, config: Config) -> AsyncIterator[Services]:
    async with aclosing(Children(1)) as children:
        engine = LocalEngine(store.blobs, children, drawn.CALL_SECONDS, drawn.CALL_MEGABYTES)
        yield {
            "inkloop.v1.VerifyService": partial(add_VerifyServiceServicer_to_server, VerifyService(store, engine)),
            "inkloop.v1.LexiconService": partial(add_LexiconServiceServicer_to_server, LexiconService(store)),
            "inkloop.v1.ReviewService": partial(add_ReviewServiceServicer_to_server, ReviewService(store)),
        }
