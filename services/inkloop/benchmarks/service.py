"""BenchmarkService."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound, WrongState
from inkloop.core.text.typed import short, short_name
from inkloop.documents import deletion
from inkloop.documents.views import moment
from inkloop.rpc.access import Context, caller
from inkloop.store.lists import by_age
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Benchmark
from inkloop.v1 import benchmark_pb2 as pb
from inkloop.v1.benchmark_pb2_grpc import BenchmarkServiceServicer


class BenchmarkService(BenchmarkServiceServicer):
    def __init__(self, store: Store) -> None:
        self.store = store

    async def CreateBenchmark(self, request: pb.CreateBenchmarkRequest, context: Context) -> pb.Benchmark:
        benchmark = Benchmark(workspace=caller().workspace, title=short_name(request.title, "title"))
        async with self.store.database.write() as session:
            if request.document_id:
                benchmark.source_id = (
                    await get_document(session, request.document_id, caller().workspace, lock=True)
                ).id
            if request.replay:
                earlier = await find(session, request.replay)
                benchmark.replays = [earlier.id, *earlier.replays][:100]
            session.add(benchmark)
        return _message(benchmark)

    async def FinishBenchmark(self, request: pb.FinishBenchmarkRequest, context: Context) -> pb.Benchmark:
        scores = pb.Benchmark(material_hash=short(request.material_hash, "hash"), runs=request.runs)
        report = scores.SerializeToString()
        for run in scores.runs:
            del run.pages[:]
        async with self.store.database.write() as session:
            benchmark = await find(session, request.benchmark_id)
            if await session.scalar(select(Benchmark.report).filter_by(id=benchmark.id)) not in (None, report):
                raise WrongState("This benchmark already has its scores. Make a new one.")
            benchmark.report, benchmark.summary = report, scores.SerializeToString()
        return _message(benchmark, report)

    async def GetBenchmark(self, request: pb.GetBenchmarkRequest, context: Context) -> pb.Benchmark:
        async with self.store.database.read() as session:
            benchmark = await find(session, request.benchmark_id)
            return _message(benchmark, await session.scalar(select(Benchmark.report).filter_by(id=benchmark.id)))

    async def ListBenchmarks(self, request: pb.ListBenchmarksRequest, context: Context) -> pb.ListBenchmarksResponse:
        async with self.store.database.read() as session:
            ours = Benchmark.workspace == caller().workspace, Benchmark.summary.is_not(None)
            found, token = await by_age(session, Benchmark, request, *ours)
        return pb.ListBenchmarksResponse(
            benchmarks=[_message(benchmark, benchmark.summary) for benchmark in found], next_page_token=token
        )

    async def DeleteBenchmark(self, request: pb.DeleteBenchmarkRequest, context: Context) -> pb.DeleteBenchmarkResponse:
        async with self.store.database.read() as session:
            benchmark = await find(session, request.benchmark_id)
        await deletion.delete_benchmark(self.store, benchmark)
        return pb.DeleteBenchmarkResponse()


async def find(session: AsyncSession, benchmark_id: str) -> Benchmark:
    benchmark = await session.scalar(select(Benchmark).filter_by(id=benchmark_id, workspace=caller().workspace))
    if benchmark is None:
        raise NotFound(f"There is no benchmark {benchmark_id[:40]!r}. `inkloop benchmarks list` shows the ids.")
    return benchmark


def _message(benchmark: Benchmark, scores: bytes | None = None) -> pb.Benchmark:
    message = pb.Benchmark(id=benchmark.id, title=benchmark.title, create_time=moment(benchmark.created_at))
    message.MergeFromString(scores or b"")
    return message
