"""One run of renew_certificates."""

from __future__ import annotations

from typing import Any

from ..._base.errors import Refusal
from ..._base.text import listed, printable, unique
from ..._kube.static_pod import APISERVER
from ..._kube.x509.issuing import DAY, extended_authority
from ..._model.credentials import KUBELET
from ..credentials.edits import Step, after_step
from ..credentials.mounts import mountable, mounted, running_pods
from ..credentials.published import update_cluster_info
from ..credentials.site import Site
from ..engine.change import ChangeRun
from ..engine.journal import new_change_id
from .planner import RenewalPlanner, authorities_to_extend, has_expired


class Renewal:
    """Creating it changes nothing: it reads the hosts, and makes the plan."""

    def __init__(self, change: ChangeRun) -> None:
        self._change, self._days = change, change.settings["belay_renew_within_days"]
        if self._days < 0:
            raise Refusal(f"belay_renew_within_days is {self._days:g}, but must be at least 0.")
        self._site = site = Site(change)
        expired = [name for name, host in site.hosts.items() if has_expired(host)]
        site.leave_out_broken_workers(but=expired)
        due = authorities_to_extend(site.hosts, site.clock, self._days * DAY)
        self._extended = [extended_authority(authority, site.keys[authority.key], site.clock) for authority in due]
        self._planner = RenewalPlanner(site.hosts, self._extended, self._days * DAY, site.batch_size)
        self._steps = site.plan(self._planner)
        name, before = new_change_id(), change.journal or {}
        self._journal = {
            "id": before.get("id", name),
            "backup_folder": before.get("backup_folder") or site.backup_folder(name),
            "revives": before.get("revives") or any(not site.hosts[host].is_worker for host in expired),
            "extends_a_ca": before.get("extends_a_ca") or bool(due),
        }

    def _revive(self) -> None:
        """Renew all members' files, and start whatever is down together, since none of it works alone."""
        site = self._site
        site.finish_pending_edits()
        site.write(self._planner.all_members_at_once(site.hosts), self._journal["backup_folder"])
        members = {name: list(host.programs) for name, host in site.hosts.items() if not host.is_worker}
        site.programs.look(members)
        down = {host: [name for name in names if site.programs.is_down(host, name)] for host, names in members.items()}
        # A kubelet waits minutes before it starts a pod that has crashed often, unless it is restarted itself.
        # Another static pod, such as kube-vip, may seem to run and yet be shut out of the API.
        wanted = {
            host: unique([*names, *(name for name in members[host] if name == KUBELET or "/" in name)])
            for host, names in down.items()
            if names
        }
        if wanted:
            self._change.narrator.say(f"Start again what is down: {listed(list(wanted))}", indent=4)
            site.programs.restart_together(wanted)
            site.read(list(wanted))

    def _renew(self) -> None:
        change, site = self._change, self._site
        change.save(self._journal)
        if self._journal["revives"]:
            self._revive()
        site.carry_out(self._planner, self._journal["backup_folder"])
        site.prove_served()
        if self._journal["extends_a_ca"] and self._has_api():
            update_cluster_info(change.api, lambda present: self._planner.renewed(present, site.clock))
        site.programs.pacing.at_the_end()
        change.finish({key: self._journal[key] for key in ("id", "backup_folder")})

    def _has_api(self) -> bool:
        return any(self._site.programs.states[host.name, APISERVER].status.ready for host in self._site.servers)

    def _pods_mounting(self, renewed: list[dict[str, str]]) -> list[str]:
        """Return the pods that mount a renewed file. Nothing here can tell whether they load it."""
        hosts = self._site.hosts
        paths = {path for own in renewed for path in mountable(hosts[own["host"]], [own["path"]])}
        pods = running_pods(self._change.api) if paths and self._has_api() else []
        return [f"{pod['metadata']['namespace']}/{pod['metadata']['name']}" for pod in pods if mounted(pod, paths)]

    def _changes_members(self, steps: list[Step]) -> bool:
        return any(not self._site.hosts[own.host].is_worker for step in steps for own in step.hosts)

    def run(self, check_mode: bool) -> dict[str, Any]:
        change, site, steps = self._change, self._site, self._steps
        if self._changes_members(steps) and not self._journal["revives"]:
            site.require_healthy_members()
        at_the_end = dict(site.hosts)
        for step in steps:
            at_the_end = after_step(at_the_end, step)
        leftovers = [leftover for host in at_the_end.values() for leftover in self._planner.leftovers(host)]
        leftovers += self._planner.foreign_authorities(site.hosts, site.clock)
        revival = ["Certificates have expired: renew the files of all members first, and start what is down together."]
        site.show(steps, before=revival if steps and self._journal["revives"] else [])
        edits = [(own.host, edit.path) for step in steps for own in step.hosts for edit in own.edits]
        renewed = [{"host": host, "path": path} for host, path in edits if site.hosts[host].trust.pem(path).leaf]
        changed = bool(steps or change.journal or change.has_leftovers)
        if changed and not check_mode:
            with change.locked():
                if steps or change.journal:
                    self._renew()
                else:
                    change.finish(None)
        for leftover in leftovers:
            change.narrator.say(leftover.text, "Left: ", "warning")
        if pods := self._pods_mounting(renewed):
            text = f"{', '.join(map(printable, pods))} mount renewed files. Restart them before the old ones end."
            change.narrator.say(text, "Pods: ", "warning")
        if self._extended:
            change.narrator.say(
                "Users' kubeconfigs and running pods still hold the CA's earlier certificate. It works until its own "
                "end, so hand out kubeconfigs again and restart the pods before then.",
                "Note: ",
                "warning",
            )
        outcome = f"{'Would renew' if check_mode else 'Renewed'} {len(renewed)} certificates."
        if not changed:
            outcome = f"No certificate that can be renewed here ends within {self._days:g} days."
        if needed := [leftover for leftover in leftovers if leftover.is_in_use]:
            raise Refusal(f"{outcome} {len(needed)} that are in use and end soon are left, as listed above.")
        if site.away:
            outcome += f" Run this again for {listed(list(site.away))}."
        backup = {"backup": self._journal["backup_folder"]} if steps and not check_mode else {}
        return {"changed": changed, "msg": outcome, "renewed": renewed, "pods": pods, **backup}
