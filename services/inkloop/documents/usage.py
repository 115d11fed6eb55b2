"""What a document has cost and how fast it goes, with an estimate to finish."""

import statistics
import time

from sqlalchemy import case, distinct, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import money
from inkloop.documents import schedule
from inkloop.documents.charges import OPEN, UNANSWERED
from inkloop.documents.views import moment
from inkloop.store.tables import PAGE_IS_OPEN, Charge, Document, Page
from inkloop.v1 import ingest_pb2 as pb


async def of_document(session: AsyncSession, document: Document) -> pb.Usage:
    sums = select(
        func.count().label("calls"),
        func.count(distinct(Charge.page_id)).label("pages"),
        func.sum(Charge.input_tokens).label("input_tokens"),
        func.sum(Charge.output_tokens).label("output_tokens"),
        func.sum(Charge.cached_tokens).label("cached_tokens"),
        func.sum(case((Charge.estimated, Charge.micros), else_=0)).label("estimated"),
        func.avg(case((Charge.outcome.not_in(UNANSWERED), Charge.seconds))).label("seconds"),
    )
    charged = (await session.execute(sums.where(Charge.document_id == document.id))).one()
    usage = pb.Usage(
        spent_usd=money.to_usd(document.spent),
        estimated_usd=money.to_usd(int(charged.estimated or 0)),
        calls=charged.calls,
        cache_hits=document.cache_hits,
        input_tokens=charged.input_tokens or 0,
        output_tokens=charged.output_tokens or 0,
        cached_tokens=charged.cached_tokens or 0,
        call_seconds=charged.seconds,
    )

    still_open = select(func.count(), func.count(Page.reading_id)).where(Page.document_id == document.id, PAGE_IS_OPEN)
    unverified, read = (await session.execute(still_open)).one()
    unverified += document.expected_pages - document.pages
    if charged.pages or document.free:
        usage.usd_to_finish = money.to_usd(document.spent * (unverified - read) // max(charged.pages, 1))
    if document.read_times:
        at_once = schedule.pace_of(document).concurrency
        usage.read_seconds_to_finish = statistics.fmean(document.read_times) * (unverified - read) / at_once
    if document.verify_times:
        usage.verify_seconds = statistics.fmean(document.verify_times)
        usage.verify_seconds_to_finish = usage.verify_seconds * unverified
    return usage


def charge_message(charge: Charge) -> pb.Charge:
    abandoned = charge.outcome == OPEN and charge.open_until < time.time()
    return pb.Charge(
        page_id=charge.page_id,
        engine=charge.engine,
        usd=money.to_usd(charge.micros),
        estimated=charge.estimated,
        outcome="unknown" if abandoned else charge.outcome,
        input_tokens=charge.input_tokens,
        output_tokens=charge.output_tokens,
        seconds=charge.seconds,
        create_time=moment(charge.created_at),
    )
