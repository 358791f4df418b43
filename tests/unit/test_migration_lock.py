from plugins.plugin_utils._changes.engine.lock import Lock


def test_a_user_without_a_name_can_claim_the_lease(monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("os.getuid", lambda: 987654)
    assert Lock(60, "migration", "belay_encryption_lease").claim["by"].startswith("user 987654 on ")
