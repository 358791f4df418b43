import json
from pathlib import Path

from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.kubeconfig import load_credentials


def test_kubectl_runs_again_only_when_the_file_has_changed(tmp_path):
    path, runs = tmp_path / "admin.conf", []

    def kubectl(argv):
        runs.append(argv)
        return 0, Path(argv[-1].partition("=")[2]).read_bytes(), b""

    host, tokens = Host(kubectl, {"kubeconfig": str(path), "kubectl": "kubectl"}), []
    for token in ("old", "old", "new"):
        config = {
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "clusters": [{"name": "a", "cluster": {}}],
            "users": [{"name": "a", "user": {"token": token}}],
        }
        path.write_text(json.dumps(config))
        tokens.append(load_credentials(host).token)
    assert tokens == ["old", "old", "new"] and len(runs) == 2
