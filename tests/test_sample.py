from PIL import Image

from inkloop.sample import PAGES, draw_page, write_sample


def test_the_sample_is_one_jpeg_for_each_page_in_order(tmp_path):
    paths = write_sample(tmp_path / "new")
    assert paths == sorted((tmp_path / "new").iterdir())
    assert len(paths) == len(PAGES)
    with Image.open(paths[0]) as page:
        assert page.format == "JPEG"


def test_the_seed_decides_the_drawing():
    assert draw_page("Fog.", 1) == draw_page("Fog.", 1) != draw_page("Fog.", 2)
