"""Users' S3 buckets. The operator only lists them and signs addresses. The services move the files."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from urllib.parse import urlsplit

from minio import Minio
from minio.error import MinioException, S3Error
from urllib3.exceptions import HTTPError

from inkloop.core.errors import BadInput, TooLarge
from inkloop.runtime import safe_http
from inkloop_operator.job import Bucket

CREDENTIALS = ("accessKeyId", "secretAccessKey")
SIGNED_FOR = timedelta(days=7)  # the longest that S3 allows, since a file may wait behind many others
MOST_OBJECTS = 100_000


class OpenBucket:
    def __init__(self, place: Bucket, credentials: Sequence[str], allowed_hosts: Collection[str]) -> None:
        """Without credentials it is anonymous. It never looks for any in the environment."""
        self.place = place
        endpoint = urlsplit(place.endpoint)
        access_key, secret_key = credentials or (None, None)
        with self._plain_errors():
            self.client = Minio(
                endpoint=endpoint.netloc,
                secure=endpoint.scheme == "https",
                region=place.region,
                access_key=access_key,
                secret_key=secret_key,
                http_client=safe_http.guarded_pool(allowed_hosts),
            )

    def sizes(self) -> dict[str, int]:
        """Of the objects in the folder, by key."""
        with self._plain_errors():
            listing = self.client.list_objects(bucket_name=self.place.bucket, prefix=self.place.folder, recursive=True)
            sizes = [(found.object_name or "", found.size or 0) for found in islice(listing, MOST_OBJECTS + 1)]
        if len(sizes) > MOST_OBJECTS:
            raise TooLarge(f"A prefix holds at most {MOST_OBJECTS:,} objects. Divide it among several jobs.")
        return dict(sizes)

    def size(self, key: str) -> int:
        with self._plain_errors():
            return self.client.stat_object(bucket_name=self.place.bucket, object_name=key).size or 0

    def signed_url(self, method: str, key: str) -> str:
        with self._plain_errors():
            return self.client.get_presigned_url(
                method=method, bucket_name=self.place.bucket, object_name=key, expires=SIGNED_FOR
            )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """A store's own words are left out, since they can quote the signed request."""
        try:
            yield
        except (MinioException, HTTPError, ValueError, SyntaxError) as error:  # the last is for malformed XML
            cause = error.code if isinstance(error, S3Error) else type(getattr(error, "reason", None) or error).__name__
            raise BadInput(
                f"The bucket {self.place.bucket} at {self.place.endpoint} cannot be used ({str(cause)[:60]}). "
                "Check the address, the region, the key and the credentials."
            ) from None
