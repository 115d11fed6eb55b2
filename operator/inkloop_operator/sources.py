"""Finds the files of a job's source, and divides them among documents."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from inkloop.core import files, limits
from inkloop.core.errors import BadInput, TooLarge
from inkloop.core.text.typed import short_name
from inkloop.v1.ingest_pb2 import File
from inkloop_operator.buckets import CREDENTIALS, OpenBucket
from inkloop_operator.cluster import Cluster
from inkloop_operator.job import Job, Source, SourceBucket

MOST_DOCUMENTS = 1000  # their ids are in the job's status


@dataclass(frozen=True)
class Group:
    """The files of one document."""

    path: str  # within the source, or empty for all of it
    name: str
    files: list[File] = field(repr=False)


def find_groups(job: Job, cluster: Cluster, allowed_hosts: Collection[str]) -> list[Group]:
    source, secret = job.spec.source, job.spec.source.secret_ref
    if source.s3:
        credentials = cluster.secret(job.metadata, secret.name, *CREDENTIALS) if secret else []
        return _in_bucket(source.s3, OpenBucket(source.s3, credentials, allowed_hosts), name_of(source))
    (authorization,) = cluster.secret(job.metadata, secret.name, "authorization") if secret else [""]
    return [Group("", name_of(source), [File(name=_file_name(source), url=source.url, authorization=authorization)])]


def name_of(source: Source) -> str:
    if source.s3 and not source.s3.key:
        return PurePosixPath(source.s3.prefix).name[-limits.NAME_CHARACTERS :].strip() or source.s3.bucket
    return _without_ending(_file_name(source))


def divide(names: Iterable[str], *, each: bool) -> dict[str, list[str]]:
    """`names` by group, without groups that have no scan. Ingest looks at each file, and names what it leaves out."""
    names = [
        name for name in sorted(names, key=files.natural_key) if not name.endswith("/") and not files.is_clutter(name)
    ]
    groups = files.each(names) if each else {"": names}
    groups = {top: group for top, group in groups.items() if files.ENDINGS & set(map(files.ending, group))}
    if not groups:
        raise BadInput("There is no PDF, image or ZIP file under the prefix. Check it, or upload the scans.")
    if len(groups) > MOST_DOCUMENTS:
        raise TooLarge(f"A job has at most {MOST_DOCUMENTS:,} documents, not {len(groups):,}. Make several jobs.")
    for group in groups.values():
        files.check_page_count(files.least_pages(group))
    return groups


def _in_bucket(place: SourceBucket, bucket: OpenBucket, source_name: str) -> list[Group]:
    def announced(name: str, key: str, size: int) -> File:
        files.check_size(short_name(name, "file's name"), size)
        return File(name=name, url=bucket.signed_url("GET", key))

    if place.key:
        return [Group("", source_name, [announced(PurePosixPath(place.key).name, place.key, bucket.size(place.key))])]
    sizes = {key.removeprefix(place.folder): size for key, size in bucket.sizes().items()}
    return [
        Group(
            path,
            _without_ending(path).strip("/ ") or source_name,
            [announced(name, place.folder + name, sizes[name]) for name in names],
        )
        for path, names in divide(sizes, each=place.each).items()
    ]


def _file_name(source: Source) -> str:
    if not source.s3:
        return files.name_in(source.url or "")
    return PurePosixPath(source.s3.key or "").name[-limits.NAME_CHARACTERS :].strip() or "download"


def _without_ending(name: str) -> str:
    stem, dot, ending = name.rpartition(".")
    return stem if stem.strip() and dot + ending.lower() in files.ENDINGS else name
