"""What a server's answer proves about a credential."""

import pytest

from plugins.module_utils._changes.credential_trials import try_credentials
from tests.lab.mirror import Mirror


@pytest.mark.parametrize(
    ("status", "verdict"),
    [
        (200, True),
        (403, True),
        (401, False),
        (429, "it does not answer: it gave 429"),
        (503, "it does not answer: it gave 503"),
    ],
)
def test_only_401_is_a_refusal_and_a_busy_server_proves_nothing(tmp_path, status, verdict):
    with Mirror(tmp_path) as server:
        server.otherwise = status
        assert try_credentials(None, [{"url": f"{server.url}/api"}]) == [verdict]
