"""A backup cannot know what was revoked after it, so a restore lets in nothing that may have been."""

import pytest

from inkloop.core.errors import NotFound, NotSignedIn
from tests.backups import places
from tests.people import PASSWORD, as_token, assert_signed_out, join, sign_in


def test_sessions_and_invitations_end_and_tokens_wait_for_an_owner(tmp_path):
    original, target = places.folder(tmp_path / "original"), places.folder(tmp_path / "target")
    with places.running(original) as (admin, _):
        session, revoked, wanted = join(admin, "olga", "owner"), admin.member("revoked"), admin.member("wanted")
        code = admin.call("CreateInvitation", role="owner").code
        archive = places.save(original)[0]
    places.restore(target, archive)

    with places.running(target) as (admin, _):
        session, revoked, wanted = (as_token(admin, client.server.token) for client in (session, revoked, wanted))
        assert_signed_out(session, revoked, wanted)
        with pytest.raises(NotFound):
            admin.call("AcceptInvitation", code=code, name="late", password=PASSWORD)
        sign_in(admin, name="olga", password=PASSWORD).call("ReinstateTokens", member="wanted")
        assert wanted.call("GetCaller").name == "wanted"
        with pytest.raises(NotSignedIn, match="suspended"):
            sign_in(admin, token=revoked.server.token)
