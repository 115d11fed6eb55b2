"""A damaged image costs its own page only, is named, and is made again."""

import pytest
from sqlalchemy import update

from inkloop.core.errors import InkloopError
from inkloop.store.tables import Page
from tests import scans
from tests.formats.editions import unzipped


@pytest.fixture
def stored(deployment, workspace):
    class Stored:
        def keys(self, document, part):
            return deployment.blob_keys(f"{workspace}/{document.id}/{part}/")

        def image(self, document, number):
            return f"{workspace}/{document.id}/images/{document.call('GetPage', number).image_hash}.jpg"

        def zero(self, key):
            deployment.run(deployment.store.blobs.put(key, bytes(deployment.run(deployment.store.blobs.size(key)))))

        def forget_origins(self, document):
            """As the first release left its pages."""
            unknown = dict.fromkeys(["source_id", "source_index", "scan_hash", "scan_shape"])
            deployment.execute(update(Page).filter_by(document_id=document.id).values(unknown))

        def delete(self, *keys):
            for key in keys:
                deployment.run(deployment.store.blobs.delete(key))

    return Stored()


def export(document, format_name):
    """Its warning and its content, once all that it set off has ended."""
    export_id = document.call("CreateExport", format=format_name).id
    document.settle()
    made = document.call("GetExport", export_id=export_id)
    assert (made.state, made.failure) == ("done", "")
    return made.warning, document.api.http("GET", made.url).content


def images_in(bundle):
    return {name: content for name, content in unzipped(bundle).items() if name.endswith(".jpg")}


def test_an_export_names_the_pages_without_an_image_and_the_next_one_is_whole(api, stored):
    document = api.add(
        {"a.pdf": scans.pdf(3), "b.zip": scans.zipped({"1.png": scans.encoded(4, "PNG"), "2.jpg": scans.encoded(5)})}
    )
    whole = images_in(document.export("page"))
    stored.zero(stored.image(document, 2))
    stored.delete(stored.image(document, 4), stored.image(document, 5))

    warning, bundle = export(document, "page")
    assert "damaged: 2, 4, 5." in warning
    assert images_in(bundle) == {name: whole[name] for name in ("0001.jpg", "0003.jpg")}
    assert b"page 2" in unzipped(bundle)["page/0002.xml"]

    warning, bundle = export(document, "alto")
    assert (warning, images_in(bundle)) == ("", whole)


def test_a_pdf_has_every_page_though_an_image_and_its_scan_are_lost(api, stored):
    document = api.add(2)
    stored.zero(stored.image(document, 1))
    stored.delete(*stored.keys(document, "sources"))
    for _ in range(2):
        warning, pdf = export(document, "pdf")
        assert "damaged: 1." in warning
        assert (pdf.count(b"/Type /Page "), pdf.count(b"/DCTDecode")) == (2, 1)


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_turned_split_and_moved_pages_are_made_again_from_files_of_the_same_name(api, stored):
    document = api.add({"scan.pdf": scans.pdf(1)})
    document.call("PauseDocument")
    document.call("RotatePage", 1, degrees=90)
    document.call("SplitPage", 1, gutter=0.7, right_to_left=True)
    document.call("SplitPage", 2, gutter=0.4)
    document.call("RotatePage", 2, degrees=270)
    stored.forget_origins(document)
    document.add({"scan.pdf": scans.pdf(3)})
    document.call("RotatePage", 5, degrees=180)
    document.call("MovePages", 6, to=1)
    whole = images_in(document.export("page"))

    stored.delete(*stored.keys(document, "images"))
    assert "damaged: 1, 2, 3, 4, 5, 6." in export(document, "page")[0]
    assert images_in(document.export("page")) == whole
    document.call("UndoSplit", 3)  # whose spread was lost with the rest
    assert api.http("GET", document.call("GetPage", 3).image_url).is_success


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_a_page_is_made_again_though_those_before_it_are_gone(api, stored):
    document = api.add(4)
    document.call("RemovePages", pages=["1", "2"])
    api.call("EmptyTrash")
    stored.forget_origins(document)
    whole = images_in(document.export("page"))
    stored.zero(stored.image(document, 1))
    assert "damaged: 1." in export(document, "page")[0]
    assert images_in(document.export("page")) == whole


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_a_damaged_reading_costs_an_export_only_its_outlines(api, stored):
    document = api.add(1)
    stored.zero(*stored.keys(document, "steps"))
    assert b"page 1" in unzipped(export(document, "page")[1])["page/0001.xml"]


def test_a_damaged_image_is_not_turned_into_one_that_looks_whole(api, deployment, workspace):
    document = api.add(1)
    key = f"{workspace}/{document.id}/images/{document.pages()[0].image_hash}.jpg"
    deployment.run(deployment.store.blobs.put(key, scans.encoded(7)))
    with pytest.raises(InkloopError, match="damaged"):
        document.call("RotatePage", 1, degrees=90)
