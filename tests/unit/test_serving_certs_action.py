"""What approve_serving_certs reports."""

from unittest import mock

import pytest

from plugins.action import serving_certs
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._transport.fleet import HostFailure


@pytest.mark.parametrize("then", [[], HostFailure("cp1", "its kubeconfig is gone")])
def test_what_was_approved_is_reported_however_the_wait_ends(monkeypatch, then):
    approval = mock.Mock(approved={"csr-1": "csr-1"}, refused={}, issued=[], nodes=["w1"])
    approval.look.side_effect = [then]
    monkeypatch.setattr(serving_certs, "Approval", lambda *_any, **_named: approval)
    monkeypatch.setattr(serving_certs, "described", lambda name: {"name": name, "node": "w1", "sans": ["w1"]})
    action, hosts = serving_certs.ActionModule(*[mock.Mock()] * 6), mock.Mock()
    action.keyring, hosts.settings.timeout.return_value = Keyring(), 1
    result = action.guarded(lambda: action._approve(hosts, check_mode=False))
    assert result["changed"] and [it["name"] for it in result["approved"]] == ["csr-1"]
    assert result.get("failed", False) == ("its kubeconfig is gone" in result["msg"]) == bool(then)
