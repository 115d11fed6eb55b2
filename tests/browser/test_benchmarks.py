from playwright.sync_api import expect

from tests.browser.steps import button

TITLE = "<b>Deeds"


def test_a_benchmark_is_listed_opened_and_deleted(api, page, axe):
    preset = {"preset": "plain-text", "preset_version": 1, "engine": "local"}
    scores = {True: {"cer": 0.0812, "wer": 0.25, "field_f1": 0.5}, False: {"cer": 0.2, "usd": 1.5, "seconds": 2}}
    runs = [
        {**preset, "learning": learning, "score": score, "pages": [{"number": 1, "counts": True, "score": score}]}
        for learning, score in scores.items()
    ]
    api.call("FinishBenchmark", benchmark_id=api.call("CreateBenchmark", title=TITLE).id, material_hash="a", runs=runs)

    page.get_by_role("link", name="Benchmarks").click()
    rows = [("On", "8.1%", "25.0%", "0.50", "$0.00", "0 s"), ("Off", "20.0%", "0.0%", "–", "$1.50", "2 s")]
    expect(page.get_by_role("cell")).to_have_text(
        [it for row in rows for it in ("plain-text, version 1", "local", *row)]
    )
    axe(page)
    page.get_by_role("link", name=f"Report: {TITLE}").click()
    page.wait_for_url("**/report")
    expect(page.get_by_role("heading", level=1)).to_contain_text(TITLE)

    page.go_back()
    button(page, f"Delete {TITLE}").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("inkloop bench FOLDER")).to_be_visible()
    assert not api.call("ListBenchmarks").benchmarks
