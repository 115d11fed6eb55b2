"""In a folder, straight from S3, and from S3 through the gateway."""

import time
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import minio.time
import pytest

from inkloop.core import limits
from tests import scans


@pytest.fixture(params=["small", "large", "relayed"])
def deployment(request):
    return request.getfixturevalue(request.param)


def test_a_url_opens_one_object_in_one_way(api):
    first, second = (api.add({"1.jpg": scans.encoded(number)}).call("GetPage", 1).image_url for number in (1, 2))
    path, _, query = first.partition("?")
    assert api.http("GET", first).content == scans.encoded(1)
    for other in (second.partition("?")[0], path.replace("/images/", "/thumbnails/"), path.rpartition("/")[0]):
        assert api.http("GET", f"{other}?{query}").status_code == 403
    assert api.http("GET", path).status_code == 403
    assert api.http("PUT", first, content=b"x").status_code == 403
    assert api.http("DELETE", first).status_code in (403, 405)
    assert api.http("GET", first).content == scans.encoded(1)


def test_an_uploads_url_reads_nothing(api):
    url = api.draft({"a.jpg": b"the upload"}).uploads[0].url
    assert api.http("GET", url).status_code == 403


@pytest.mark.parametrize("deployment", ["relayed"], indirect=True)
def test_an_uploads_url_copies_no_other_object(api, deployment):
    """SeaweedFS 4.18 would obey this header, though it is not signed. So the chart lets no client reach it."""
    image = urlsplit(api.add({"1.jpg": scans.encoded(1)}).call("GetPage", 1).image_url).path.split("/", 2)[2]
    bucket, key = deployment.config.s3.bucket, f"{api.server.workspace}/upload"
    api.http("PUT", deployment.store.blobs.signed_url("PUT", key), headers={"x-amz-copy-source": f"/{bucket}/{image}"})
    assert not deployment.run(deployment.store.blobs.size(key))


@pytest.mark.parametrize("method", ["GET", "PUT"])
def test_a_url_expires_after_an_hour_and_cannot_be_extended(api, deployment, monkeypatch, method):
    blobs, key = deployment.store.blobs, f"{api.server.workspace}/object"
    deployment.run(blobs.put(key, b"x"))

    def signed(minutes_ago):
        with monkeypatch.context() as past:
            if deployment.config.s3:
                past.setattr(minio.time, "utcnow", lambda: datetime.now(UTC) - timedelta(minutes=minutes_ago))
            else:
                past.setattr(limits, "LINK_SECONDS", limits.LINK_SECONDS - 60 * minutes_ago)
            return blobs.signed_url(method, key)

    assert api.http(method, signed(55)).status_code == 200
    expired = signed(61)
    assert api.http(method, expired).status_code == 403
    name, later = ("X-Amz-Expires", 86400) if deployment.config.s3 else ("expires", int(time.time()) + 600)
    (value,) = parse_qs(urlsplit(expired).query)[name]
    assert api.http(method, expired.replace(f"{name}={value}", f"{name}={later}")).status_code == 403


@pytest.mark.parametrize("deployment", ["small", "relayed"], indirect=True)
def test_the_gateway_refuses_an_odd_key_whoever_asks(api):
    token = {"authorization": f"Bearer {api.server.token}"}
    for key in ("", "%2e%2e/a", "%252e%252e/a", "a%3Fb", "a%23b", "a%00", "%ff", "a" * 5000):
        for method in ("GET", "PUT"):
            assert api.http(method, f"/blobs/{key}?X-Amz-Signature=a&signature=a", headers=token).status_code == 403
