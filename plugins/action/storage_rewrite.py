"""Rewrites stored objects. The work goes to the host in slices, so that its progress can be shown."""

from __future__ import annotations

import base64
import os
from typing import Any

from ..plugin_utils._ansible.actions import API_ARGUMENTS, Action, Result
from ..plugin_utils._base.errors import Unknown
from ..plugin_utils._changes.storage_rewrite.job import EtcdRoom, RewriteJob, RewriteOptions, RewriteSummary, Stopped
from ..plugin_utils._kube.go_yaml import YamlError
from ..plugin_utils._kube.static_pod import read_static_pod
from ..plugin_utils._model.layout import MANIFEST
from ..plugin_utils._transport.fleet import Change, Fleet, HostFailure

ARGUMENTS = {
    **API_ARGUMENTS,
    "resources": {"type": "list", "elements": "str", "default": ["secrets"]},
    "concurrency": {"type": "int", "default": RewriteOptions.concurrency},
    "rate": {"type": "float"},
    "allow_mutation": {"type": "bool", "default": RewriteOptions.allow_mutation},
    "timeout": {"type": "float", "default": RewriteOptions.timeout},
}
OPTIONS = ("concurrency", "rate", "allow_mutation", "timeout")
REFUSALS_QUOTED = 5


def _result(summary: RewriteSummary, check_mode: bool) -> Result:
    return {
        # A dry run does not tell whether an object is under an old key, so any that passes might be.
        "changed": bool(summary.unchanged if check_mode else summary.rewritten),
        "resources": {name: sum(counts.values()) for name, counts in summary.counts.items()},
        "rewritten": summary.rewritten,
        "unchanged": 0 if check_mode else summary.unchanged,
        "gone": summary.gone,
        "refused_count": summary.refused_count,
        "refused": [str(entry) for entry in summary.refused],
    }


def _room(fleet: Fleet, host: str, timeout: float) -> EtcdRoom | Unknown:
    """Find the etcd of the host's own API server, and prove that the kubeconfig's cluster is stored there."""
    try:
        # Through the module that the rewrite needs anyway, so that Ansible packs only one.
        manifest = fleet.call(host, Change("read_file", path=MANIFEST), timeout)
        if manifest is None:
            return Unknown(f"{host} has no {MANIFEST}")
        stores = read_static_pod(base64.b64decode(manifest["content"])).etcd_stores()
        fleet.call(host, Change("etcd_agreement", stores=stores), timeout)
    except (HostFailure, YamlError) as failure:
        return Unknown(str(failure))
    return EtcdRoom(fleet, host, stores)


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        _validation, arguments = self.validate_argument_spec(ARGUMENTS)
        options = RewriteOptions(**{name: arguments[name] for name in OPTIONS})
        fleet, host = self.own_host(variables, **{name: arguments[name] for name in API_ARGUMENTS})
        check_mode, playbook = bool(self._task.check_mode), os.getppid()

        def progress(line: str) -> None:
            # Ansible's workers outlive a killed ansible-playbook, and must not start another slice.
            if os.getppid() != playbook:
                os._exit(1)
            if not self._task.no_log:
                self.show(f"[{host}] {line}")

        room = _room(fleet, host, options.timeout)
        if isinstance(room, Unknown):
            progress(f"etcd's size is not watched, and the rewrite adds a copy of each object to it: {room}")
        job = RewriteJob(fleet, host, options, progress, room=None if isinstance(room, Unknown) else room)
        try:
            summary = job.rehearse(arguments["resources"]) if check_mode else job.rewrite(arguments["resources"])
        except Stopped as stopped:
            return {**_result(stopped.summary, check_mode), "failed": True, "msg": str(stopped)}
        result = _result(summary, check_mode)
        if summary.refused_count:
            result.update(
                failed=True,
                msg=f"{summary.refused_count:,} of {summary.total:,} objects {'would be' if check_mode else 'were'} "
                f"refused, and may still need an old key: {'; '.join(result['refused'][:REFUSALS_QUOTED])}",
            )
        return result
