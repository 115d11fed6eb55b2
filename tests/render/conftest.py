import pytest

from inkloop.ingest.render import release, render_page


@pytest.fixture
def render(tmp_path):
    def render(data, kind, index=0, threshold=6, password=""):
        release()
        (tmp_path / "file").write_bytes(data)
        return render_page(str(tmp_path / "file"), kind, index, threshold, password)

    yield render
    release()
