"""Reads a host's encryption configuration. Hosts have no YAML parser, so the work is done here."""

from __future__ import annotations

import base64
from typing import Any

from ..plugin_utils._analysis.encryption.describe import describe_config, describe_plugin, describe_scan
from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._base.errors import Refusal, Unknown
from ..plugin_utils._base.versions import parse_version
from ..plugin_utils._kube import go_yaml
from ..plugin_utils._kube.encryption.config import Config
from ..plugin_utils._kube.static_pod import StaticPod, read_static_pod
from ..plugin_utils._model.kms import KmsPlugin, plugins_of
from ..plugin_utils._model.layout import MANIFEST
from ..plugin_utils._observe.control_plane import host_file
from ..plugin_utils._observe.etcd import EtcdSource, scan_etcd
from ..plugin_utils._observe.kms import probe_plugins
from ..plugin_utils._transport.fleet import Fleet, Request

ARGUMENTS = {
    "path": {"type": "str"},
    "manifest": {"type": "str", "default": MANIFEST},
    "kube_version": {"type": "raw"},
    "count_stored": {"type": "bool", "default": False},
}
SECONDS = 120


def _read_api_server(fleet: Fleet, host: str, arguments: dict[str, Any]) -> StaticPod:
    path = arguments["manifest"]
    manifest = fleet.call(host, Request("read_file", path=path), SECONDS)
    if manifest is None and (arguments["count_stored"] or not arguments["path"]):
        raise Refusal(f"{path} does not exist on {host}. Run this on a control-plane host, or give only `path`.")
    try:
        pod = read_static_pod(base64.b64decode(manifest["content"])) if manifest else StaticPod()
    except go_yaml.YamlError as error:
        raise Refusal(f"{path} cannot be read: {error}") from None
    version = arguments["kube_version"]
    if version is not None and parse_version(version) is None:
        raise Refusal(f"kube_version is '{version}', but must be a version such as 1.34.3.")
    return pod.at_version(parse_version(version) or pod.version)


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        _result, arguments = self.validate_argument_spec(ARGUMENTS)
        fleet, host = self.own_host(variables)
        pod = _read_api_server(fleet, host, arguments)
        path = arguments["path"] or pod.host_path or pod.config_path
        result: Result = {"changed": False, "enabled": pod.config_path is not None, "path": path, "exists": False}
        config, problems, plugins = Config(), [], list[KmsPlugin]()
        if path:
            (reply,) = fleet.ask({host: [Request("read_file", path=path)]}, SECONDS)[host]
            file = host_file(host, path, reply, self.keyring)
            if isinstance(file, Unknown):
                raise Refusal(str(file))
            problems = file.config.rejections(pod.server) if file else ["it does not exist"]
            if not arguments["path"] and pod.host_path is None:
                problems.append("it is outside the pod's mounts")
            if file:
                config = file.config.config.as_applied_by(pod.version)
                plugins = plugins_of(host, pod, file.config)
                result.update(exists=True, kind=file.config.header or None, sha256=file.config.digest)
        result.update(
            valid=not problems, problems=[f"{path}: {text}" for text in problems], resources=describe_config(config)
        )
        states, _wrapped = probe_plugins(fleet, plugins, SECONDS)
        result["kms_plugins"] = list(map(describe_plugin, states))
        if arguments["count_stored"]:
            source = EtcdSource(pod.etcd_stores(), pod.own_server())
            scan = scan_etcd(
                fleet, host, source, [config], self.keyring, sample=False, timeout=SECONDS, plugins=plugins
            )
            result.update(describe_scan(scan, config, states))
        return result
