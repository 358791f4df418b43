"""One run of a backup: collect, prove, copy, fetch, and remove what is no longer kept."""

from __future__ import annotations

import base64
import hashlib
import json
import posixpath
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ....module_utils._changes.etcd_programs import POD
from ....module_utils._changes.outage import parked_folder
from ....module_utils._changes.work_folders import WORK
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ....module_utils._portable.paths import BACKUP_MARK, HISTORY
from ..._base import local_files
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._kube.documents import dig
from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import read_config
from ..._kube.kubeadm_config import KUBEADM, path_of
from ..._model.changes import RESTORE, ROTATION
from ..._model.credentials import ETCD
from ..._model.kms import plugins_of
from ..._transport.fleet import Change, HostFailure, Request
from ..engine.backup import Backup, backup_dir, snapshot_name
from ..engine.change import ChangeRun
from ..engine.journal import new_change_id
from ..engine.restart import OUT_OF_REACH
from . import sealed, shelf, transfer
from .machines import Machine, authorities_of, read_machines, running_etcd, split_of
from .manifest import ENCRYPTION_CONFIG, KUBEADM_CONFIG, MANIFEST, Manifest, SavedHost, file_name
from .scratch import ABANDONED_SECONDS, Keys, Tried, Workshop, unopened

# What a new host needs for its kubelet to start the static pods.
KUBELET_FOLDERS = ("/var/lib/kubelet/pki", "/etc/systemd/system/kubelet.service.d")
KUBELET_FILES = (
    "/var/lib/kubelet/config.yaml",
    "/var/lib/kubelet/instance-config.yaml",
    "/var/lib/kubelet/kubeadm-flags.env",
    "/etc/default/kubelet",
    "/etc/sysconfig/kubelet",
    "/etc/systemd/system/kubelet.service",
)
HISTORY_LENGTH = 500


class BackupRun:
    """Creating it changes nothing. `keyring` gets the keys, so that no output can show them."""

    def __init__(self, change: ChangeRun, keyring: Keyring) -> None:
        self._change, self._fleet, self._narrator = change, change.fleet, change.narrator
        settings, self._context = change.settings, change.context
        if change.is_unfinished(RESTORE):
            raise Refusal(
                f"A restore is unfinished, so the data is not worth keeping. Finish it with {RESTORE.playbook}."
            )
        self._keep, self._proves = settings["belay_backup_keep"], settings["belay_backup_prove"]
        if self._keep < 0:
            raise Refusal(f"belay_backup_keep is {self._keep}, but must be a number of backups, or 0 to keep all.")
        self._dir, self._id = backup_dir(self._context), new_change_id()
        self._fetch_dir = settings["belay_backup_fetch_dir"] and Path(settings["belay_backup_fetch_dir"]).absolute()
        if self._fetch_dir:
            self._require_fetching()
        self._machines = read_machines(change)
        self._servers = [machine for machine in self._machines.values() if machine.api_server]
        if not self._servers:
            raise Refusal("No control-plane host has an API server, so there is no cluster to back up.")
        # Where etcd's programs are, the snapshot need not travel to be proved.
        self._servers.sort(key=lambda machine: ETCD not in machine.members)
        self._copies = settings["belay_backup_copies"]
        if self._copies is not None and self._copies < 1:
            raise Refusal(f"belay_backup_copies is {self._copies}, but must be at least 1.")
        self._keys = self._keys_of_the_set(keyring)
        # Clusters that share the folder must not take each other's work for abandoned.
        cluster = hashlib.sha256(json.dumps(authorities_of(self._servers), sort_keys=True).encode()).hexdigest()[:8]
        self._own_work, self._folder = f"{cluster}-*", f"{self._dir}/{self._id}"
        self._work = f"{self._dir}/{WORK}{cluster}-{self._id}"

    def _require_fetching(self) -> None:
        if not self._context.run.has_vault_password:
            raise Refusal(
                "belay_backup_fetch_dir is set, and a fetched backup's key is protected by Ansible Vault. "
                "Give a vault password, by --vault-password-file or --ask-vault-pass."
            )
        if problem := local_files.write_problem(self._fetch_dir / self._id):
            raise Refusal(f"belay_backup_fetch_dir is of no use, since {problem}.")

    def _keys_of_the_set(self, hidden: Keyring) -> Keys:
        keyring, configs, plugins = Keyring(), [], []
        for machine in self._servers:
            if machine.api_server and machine.encryption_file is not None:
                read_config(machine.encryption_file, hidden)
                file = read_config(machine.encryption_file, keyring)
                configs.append(file.config)
                plugins += plugins_of(machine.name, machine.api_server, file)
        return Keys(keyring, configs, plugins)

    def _holders(self, first: str) -> list[str]:
        return unique([first, *(machine.name for machine in self._servers)])[: self._copies]

    def show_plan(self) -> None:
        first, steps = self._servers[0], []
        clusters = len(first.api_server.etcd_stores()) if first.api_server else 0
        steps.append(f"Take the files of {listed(list(self._machines))}.")
        steps.append(f"Take a snapshot of {'etcd' if clusters == 1 else f'each of the {clusters} etcd clusters'}.")
        if self._proves:
            steps.append("Restore it into a scratch etcd, and open every stored value with the keys in the set.")
        steps.append(f"Keep the set in {self._dir} on {listed(self._holders(first.name))}.")
        if self._fetch_dir:
            steps.append(f"Fetch it, encrypted, into {self._fetch_dir}.")
        if self._keep:
            steps.append(f"Remove all sets of this cluster but the newest {self._keep}.")
        self._narrator.items("Plan:", steps, numbered=True)

    def run(self) -> dict[str, Any]:
        change, workshop = self._change, Workshop(self._change)
        with change.locked(), workshop.opened(is_locked=True):
            self._remove_work()
            try:
                source, manifest, fault = self._make_set(workshop)
                texts = dict(zip((MANIFEST, BACKUP_MARK), manifest.texts()))
                transfer.write(self._fleet, [source.host], self._work, transfer.batches_of(texts))
                self._publish([source.host])
                entry = {"id": self._id, "manifest_sha256": _measured(texts[MANIFEST])["sha256"]}
                change.history = change.history[-HISTORY_LENGTH:]
                change.finish({**entry, "revision": manifest.snapshots[0]["revision"]})
                files = {**manifest.files, **{name: _measured(text) for name, text in texts.items()}}
                result = self._spread(
                    transfer.Folder(self._fleet, source.host, self._folder), files, texts[BACKUP_MARK]
                )
            finally:
                self._remove_work()
            if fault:
                raise Refusal(
                    f"The backup {self._id} is kept, but it is not proved, and no older one was removed. {fault}"
                )
            result["removed"] = self._remove_surplus(json.loads(texts[BACKUP_MARK]))
        return {"id": self._id, "folder": self._folder, "proved": self._proves, **result}

    def _remove_work(self) -> None:
        requests = [
            Change("remove_work", parent=self._dir, name=self._own_work),
            Change("remove_work", parent=self._dir, name="*", older_than=12 * ABANDONED_SECONDS),
        ]
        self._fleet.ask({machine.name: requests for machine in self._servers}, self._change.timeout)

    def _publish(self, hosts: Sequence[str]) -> None:
        self._fleet.call_all(
            dict.fromkeys(hosts, Change("publish_work", work=self._work, folder=self._folder)), SLOW_SECONDS
        )

    def _collect_request(self, machine: Machine) -> Change:
        config_dir = posixpath.dirname(self._context.installer.kubeconfig_path(machine.name))
        # Keys that no program names, such as that of etcd's CA, lie beside the certificates.
        beside = [posixpath.dirname(path) for path, pem in machine.files.items() if pem and pem.certificates]
        folders = [config_dir, machine.manifest_dir, *(path for path in beside if re.search("etcd|kube|k8s", path))]
        return Change(
            "collect_files",
            folders=unique([*folders, *KUBELET_FOLDERS, ROTATION.folder]),
            files=[*machine.files, *machine.unit_files, *KUBELET_FILES, HISTORY],
            # kubeadm keeps whole copies of etcd in the first.
            left_out=[
                f"{config_dir}/tmp",
                parked_folder(machine.manifest_dir),
                f"{machine.manifest_dir}/{POD}-*",
                "*.belay-new",
                self._dir,
                *(member.data_dir for member in machine.members.values()),
            ],
        )

    def _take_snapshots(self) -> tuple[Machine, list[dict[str, Any]]]:
        if split := split_of(running_etcd(self._change, self._machines)):
            raise Refusal(
                f"It is not known which data to keep, since {split}. "
                "Add the host whose member is wrong to belay_lost_hosts."
            )
        problems = []
        for machine in self._servers:
            stores = machine.api_server.etcd_stores() if machine.api_server else []
            try:
                requests = [Change("etcd_contents", etcd=store) for store in stores]
                contents = [self._fleet.call(machine.name, request, self._change.timeout) for request in requests]
                if not contents[0]["has_kubernetes"]:
                    raise HostFailure(machine.name, f"its etcd holds no cluster under {stores[0]['prefix']}")
                Backup(self._fleet, self._work, self._change.timeout).save_etcd(machine.name, stores)
                return machine, contents
            except HostFailure as failure:
                if failure.kind in OUT_OF_REACH:
                    raise
                hint = (
                    ". A snapshot needs etcd's role root for the API server's user" if failure.kind == "denied" else ""
                )
                problems.append(f"{failure}{hint}")
        raise Refusal(f"No snapshot could be taken. {'; '.join(problems)}")

    def _kubeadm_config(self) -> dict[str, bytes]:
        """Return a copy for people to read. The snapshot has it too, so a backup does not need the API."""
        try:
            text = dig(self._change.api.call(Request, "api_get", path=path_of(KUBEADM)), "data", "ClusterConfiguration")
        except HostFailure:
            return {}
        return {KUBEADM_CONFIG: text.encode()} if isinstance(text, str) else {}

    def _make_set(self, workshop: Workshop) -> tuple[transfer.Folder, Manifest, str]:
        """Fill the work folder. Return it, its manifest, and why the set is not proved although it should be."""
        taken = time.time()
        holder, contents = self._take_snapshots()
        source = transfer.Folder(self._fleet, holder.name, self._work)
        hosts, texts = {}, self._kubeadm_config()
        if holder.encryption_file is not None:
            texts[ENCRYPTION_CONFIG] = holder.encryption_file
        for machine in self._machines.values():
            hosts[machine.name] = self._saved_host(machine, texts)
        transfer.write(self._fleet, [holder.name], self._work, transfer.batches_of(texts))
        snapshots = source.measure(map(snapshot_name, range(len(contents))))
        self._require_same_files()
        tried, fault = self._prove(workshop, source, snapshots, holder) if self._proves else ([], "")
        contents = [dict(one.contents) for one in tried] or contents
        files = {name: {"size": file["size"], "sha256": file["sha256"]} for name, file in snapshots.items()}
        version = holder.api_server and holder.api_server.version
        manifest = Manifest(
            id=self._id,
            taken=taken,
            installer=self._context.installer.operation.installer,
            kubernetes=str(version) if version else None,
            uid=contents[0]["uid"],
            authorities=authorities_of(self._servers),
            snapshots=[{"file": name, "revision": one["revision"]} for name, one in zip(snapshots, contents)],
            proved_with=tried[0].version if tried and not fault else None,
            stored=[
                {"resource": group.resource, "key": str(group.key), "key_id": group.key_id, "count": group.count}
                for one in tried
                for group in one.groups
            ],
            hosts=hosts,
            files={**files, **{name: _measured(text) for name, text in texts.items()}},
        )
        return source, manifest, fault

    def _saved_host(self, machine: Machine, texts: dict[str, bytes]) -> SavedHost:
        reply = self._fleet.call(machine.name, self._collect_request(machine), self._change.timeout)
        if reply["too_large"]:
            self._narrator.say(
                f"{machine.name}: left out, for being over 1 MiB: {listed(reply['too_large'])}.", "Note: "
            )
        if machine.missing_files:
            self._narrator.say(f"{machine.name} lacks {listed(machine.missing_files)}, and so does the set.", "Note: ")
        for path, entry in reply["entries"].items():
            if entry["kind"] == "file":
                texts[file_name(machine.name, path)] = base64.b64decode(entry.pop("content"))
        members = {
            program: {name: getattr(member, name) for name in ("name", "peer_urls", "listens", "data_dir", "unit")}
            for program, member in machine.members.items()
        }
        return SavedHost(reply["entries"], list(machine.pods), members, machine.encryption_path)

    def _require_same_files(self) -> None:
        """Refuse a set whose keys or certificates may not be those that the snapshot was taken under."""
        if changed := [host for host, now in read_machines(self._change).items() if now != self._machines[host]]:
            raise Refusal(f"The files of {listed(changed)} changed while the snapshot was taken. Run this again.")

    def _prove(
        self, workshop: Workshop, source: transfer.Folder, snapshots: Mapping[str, Any], holder: Machine
    ) -> tuple[list[Tried], str]:
        prefix = holder.api_server.etcd_stores()[0]["prefix"] if holder.api_server else ""
        try:
            tried = workshop.try_out(self._machines, source, snapshots, prefix, self._keys)
        except Refusal as refusal:
            if getattr(refusal, "kind", "") in OUT_OF_REACH:
                raise
            return [], f"{str(refusal).rstrip('.')}. To do without the proof, set belay_backup_prove: false."
        if closed := unopened(tried):
            return tried, (
                f"Nothing in it opens {'; '.join(closed)}. Restart no API server, since one may hold the only copy of "
                "the key, and run belay.k8s.verify."
            )
        groups = [group for one in tried for group in one.groups]
        encrypted = sum(group.count for group in groups if group.key != IDENTITY)
        self._narrator.say(
            f"etcd {tried[0].version} starts on it, with {sum(group.count for group in groups):,} values. "
            + (f"All {encrypted:,} that are encrypted open." if encrypted else "None is encrypted."),
            "Proved: ",
        )
        if in_kms := unique(group.under for group in groups if group.key.is_kms):
            self._narrator.say(f"The backup is of use only while the KMS keeps the key of {listed(in_kms)}.", "Note: ")
        return tried, ""

    def _spread(self, source: transfer.Folder, files: Mapping[str, Mapping[str, Any]], mark: bytes) -> dict[str, Any]:
        holders, fetched = self._holders(source.host), None
        try:
            if self._fetch_dir:  # First, since this is the copy that outlives the hosts.
                fetched = self._fetch_dir / self._id
                about = {**json.loads(mark), "size": sum(file["size"] for file in files.values())}
                sealed.seal(self._context.run, fetched, about, source.batches(files))
                self._narrator.say(str(fetched), "Fetched: ")
            request = Request("find_files", folder=self._folder, pattern=BACKUP_MARK)
            has_it = self._fleet.call_all(dict.fromkeys(holders[1:], request), self._change.timeout)
            # Hosts that share the storage have it already.
            if lacking := [host for host in holders[1:] if not has_it[host]]:
                self._narrator.progress(f"Copying the set to {listed(lacking)}.")
                transfer.copy(source, files, lacking, self._work)
                self._publish(lacking)
        except Refusal as refusal:
            raise Refusal(f"The backup is in {source}, but not all copies were made. {refusal}") from None
        self._narrator.say(f"{self._folder} on {listed(holders)}", "Backup: ")
        return {"hosts": holders, "fetched": fetched and str(fetched)}

    def _remove_surplus(self, newest: shelf.Mark) -> list[str]:
        removed = []
        for host in (machine.name for machine in self._servers if self._keep):  # In turn: they may share the folder.
            marks = self._fleet.call(host, Change("list_backups", parent=self._dir), self._change.timeout)
            for folder in shelf.surplus(marks, newest, self._keep):
                Backup(self._fleet, folder, self._change.timeout).remove([host])
                removed.append(f"{host}:{folder}")
        if self._fetch_dir:
            removed += self._remove_fetched(newest)
        if removed:
            self._narrator.say(listed(unique(map(posixpath.basename, removed))), "Removed: ")
        return removed

    def _remove_fetched(self, newest: shelf.Mark) -> list[str]:
        try:
            marks = {str(folder): sealed.about(folder) for folder in self._fetch_dir.iterdir()}
            partial = [name for name in marks if Path(name).name.startswith(WORK)]
            old = shelf.surplus({name: marks[name] for name in marks if name not in partial}, newest, self._keep)
            abandoned = [name for name in partial if time.time() - Path(name).stat().st_mtime > 12 * ABANDONED_SECONDS]
            for name in [*old, *abandoned]:
                shutil.rmtree(name)
        except OSError as error:
            raise Refusal(f"The backup is made, but {error.filename} cannot be removed: {error.strerror}.") from None
        return old


def _measured(content: bytes) -> dict[str, Any]:
    return {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
