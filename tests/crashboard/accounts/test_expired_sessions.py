from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from crashboard.accounts import expired_sessions
from crashboard.tasks import delete_expired_sessions


def test_expired_sign_ins_go_and_others_stay(signed_in, viewer, monkeypatch):
    monkeypatch.setattr(expired_sessions, "STEP_SESSIONS", 2)
    for _ in range(5):
        signed_in(viewer)
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    browser = signed_in(viewer)

    delete_expired_sessions.run()

    assert Session.objects.get().pk == browser.session.session_key
