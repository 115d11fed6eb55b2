from playwright.sync_api import expect

from tests import trainer
from tests.api import eventually


def test_an_owner_starts_a_training_and_everyone_sees_its_progress_and_result(page, api, sign_in, script, axe):
    script.held.add("step 100")
    with trainer.scripted(script):
        document = trainer.verified(api)
        viewer = sign_in(api.member("viewer", "viewer").server.token)
        for tab in (page, viewer):
            tab.goto(f"/documents/{document.id}/overview")
        panel = page.get_by_role("region", name="Training")
        expect(viewer.get_by_role("region", name="Training")).to_contain_text("whenever the server is idle")
        expect(viewer.get_by_role("button", name="Train now")).to_have_count(0)

        panel.get_by_role("button", name="Train now").click()
        eventually(lambda: "step 100" in script.started)
        expect(panel).to_contain_text("33% done")
        expect(panel.get_by_role("progressbar")).to_have_attribute("value", "50")
        axe(page)
        script.held.clear()
        expect(panel).to_contain_text("from 50.0% to 0.0%. It is in use.")
