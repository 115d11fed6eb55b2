"""No more is kept of an upload than was announced."""

import pytest


@pytest.fixture(params=["small", "relayed"])
def deployment(request):
    return request.getfixturevalue(request.param)


def test_the_gateway_refuses_more_than_was_announced(api, deployment, workspace):
    document = api.draft({})
    (upload,) = document.call("AddFiles", files=[{"name": "a.jpg", "size": 10}]).uploads
    assert api.http("PUT", upload.url, content=bytes(11)).status_code == 413
    assert api.http("PUT", upload.url, content=iter([bytes(6), bytes(6)])).status_code == 413
    for altered in (upload.url.replace("size=10", "size=11"), upload.url.replace("size=10", "")):
        assert api.http("PUT", altered, content=bytes(11)).status_code == 403
    assert deployment.blob_keys(f"{workspace}/{document.id}/") == []


@pytest.mark.parametrize("deployment", ["large"], indirect=True)
def test_what_went_straight_to_the_store_is_deleted_when_ingest_finds_it(api, deployment, workspace):
    document = api.draft({"a.jpg": bytes(10)})
    api.http("PUT", document.uploads[0].url, content=bytes(1000)).raise_for_status()
    document.call("StartIngest")
    assert "1,000 bytes arrived" in document.settle().reason
    assert deployment.blob_keys(f"{workspace}/{document.id}/") == []
