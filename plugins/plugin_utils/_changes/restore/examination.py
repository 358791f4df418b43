"""All that is found out before anything is stopped. It leaves nothing behind but in the workshop."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from urllib.parse import urlsplit

from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._base.versions import Version, parse_version
from ..._kube.addresses import address_in, is_local
from ..._kube.encryption.config import Config
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import read_config
from ..._kube.static_pod import StaticPod
from ..._kube.x509.certificates import pem_of
from ..._model.control_plane import ControlPlaneHost
from ..._model.credentials import CONTROLLER_MANAGER, ETCD
from ..._model.kms import PluginState, plugin_of
from ..._observe.hosts import HOST_IDENTITY
from ..._observe.key_search import KeySearch
from ..._observe.kms import probe_plugins
from ..._transport.fleet import Change, HostFailure
from ..backup.machines import CLUSTER_CA, Machine, Member, authorities_of, key_ids, running_etcd, split_of
from ..backup.manifest import SavedHost
from ..backup.scratch import Keys, NoPrograms, Tried, Workshop, unopened
from ..encryption.texts import FilePlace
from ..engine.change import ChangeRun
from . import hosts
from .histories import Histories
from .keys import Entries, KeyPlan, files_for, plan_keys, present_config
from .ownership import Identity, changed_authorities, no_longer_trusted, why_foreign
from .source import Source

FROM_BACKUP = "backup"


@dataclass(frozen=True)
class Store:
    """One etcd cluster that is restored."""

    # Among the API server's.
    number: int
    program: str
    snapshot: str
    members: Mapping[str, Member]


class Examination:
    """Creating it refuses a backup that is of no use. What the hosts still lack is in `obstacles`."""

    def __init__(
        self,
        change: ChangeRun,
        workshop: Workshop,
        histories: Histories,
        source: Source,
        machines: hosts.Machines,
        keyring: Keyring,
        refilled: list[str],
        returned: Sequence[str] = (),
    ) -> None:
        """The hosts `refilled` are about to get files from the set, and those `returned` have just got them."""
        self._returned, self._histories = returned, histories
        self._change, self._workshop, self._keyring = change, workshop, keyring
        self.source, self.machines, self._settings = source, machines, change.settings
        self.notes: list[str] = []
        self.replaces_files = self._settings["belay_restore_certificates"] == FROM_BACKUP
        if self.replaces_files and not source.manifest:
            raise Refusal(f"belay_restore_certificates is {FROM_BACKUP}, but only a backup set has certificates.")
        # The hosts that get files from the set before anything else. Until then, little can be said of them.
        self.refilled = refilled
        self._whole = {host: machine for host, machine in machines.items() if host not in self.refilled}
        self.servers = [machine for machine in machines.values() if machine.api_server]
        if not (self.servers or self.refilled):
            raise Refusal(
                "No control-plane host has an API server, and the backup has no files for these hosts. Install the "
                "cluster on them, and restore with belay_restore_certificates: hosts."
            )
        self._pod = next((machine.api_server for machine in self.servers if machine.api_server), StaticPod())
        self.stores = list(self._stores())
        programs = {0: ETCD, **{store.number: store.program for store in self.stores}}
        running = {n: running_etcd(change, machines, n, self._peers(program)) for n, program in programs.items()}
        self.split = split_of(running[0])
        self.live = {n: max(own.values(), key=lambda one: one["revision"], default=None) for n, own in running.items()}
        self.now = Identity((self.live[0] or {}).get("uid"), authorities_of(machines.values()))
        if source.manifest:
            self.identity = Identity(source.manifest.uid, source.manifest.authorities)
            self._require_own()
        self.saved = [read_config(text, keyring).config for text in source.encryption_files]
        self._searched = [] if source.manifest else [self._search()]
        self.tried = self._try_out()
        dropped = {}
        if not source.manifest:
            published = key_ids(pem_of("", self.tried[0].contents["authorities"]))
            # They are the CAs of all clients, so only the cluster's own is held against them.
            own = published & set(self.now.authorities.get(CLUSTER_CA, ()))
            self.identity = Identity(self.tried[0].contents["uid"], {CLUSTER_CA: sorted(own or published)})
            self._require_own()
            dropped = no_longer_trusted(published - self._given_to_pods(), self.now)
        self.changed = {} if self.replaces_files else changed_authorities(self.identity, self.now) or dropped
        self.unreadable = unopened(self.tried)
        self.keys = self._plan_keys()
        self._plugins = self._probe_plugins()
        if self._has_old_key_id():
            self.keys = replace(self.keys, needs_migration=True)
        self.can_bump = True
        self.obstacles = unique(
            [*self._set_obstacles(), *self._host_obstacles(), *self._plugin_obstacles(), *self._etcd_obstacles()]
        )

    def _stores(self) -> Iterator[Store]:
        served, snapshots = self._pod.etcd_stores(), list(self.source.snapshots)
        for number, store in enumerate(served):
            program = hosts.program_of(self.machines, number, store)
            if program and (number == 0 or len(served) == len(snapshots)):
                yield Store(number, program, snapshots[number], hosts.members_of(self.machines, program))
            elif number:
                why = "no host has its members" if len(served) == len(snapshots) else "the backup has no snapshot of it"
                self.notes.append(f"The etcd at {listed(store['endpoints'])} stays as it is, since {why}.")
        if len(snapshots) > len(served) and self.servers:
            self.notes.append(f"{listed(snapshots[1:])} is not restored: the API servers use other etcd clusters now.")

    def _given_to_pods(self) -> set[str]:
        """Return the CAs that the hosts publish for pods. An operator may have added a load balancer's."""
        files = (
            one.files.get(path) for one in self.servers for path in one.paths_in(CONTROLLER_MANAGER, "root-ca-file")
        )
        return {key for pem in filter(None, files) for key in key_ids(pem)}

    def _peers(self, program: str) -> list[str]:
        """Return the names and peer URLs of the members that are restored."""
        saved = self.source.manifest.hosts if self.source.manifest else {}
        coming = [saved[host].members[program] for host in self.refilled if program in saved[host].members]
        present = map(asdict, hosts.members_of(self.machines, program).values())
        return [url for member in [*present, *coming] for url in (member["name"], *member["peer_urls"])]

    def _require_own(self) -> None:
        is_blank = not self.now.authorities and self.refilled
        reason = None if is_blank else why_foreign(self.identity, self.now, self._histories.retired_keys)
        if reason and self._settings["belay_restore_certificates"]:
            self.notes.append(
                f"Without belay_restore_certificates, this would be refused as another cluster's: {reason}."
            )
        elif reason:
            from_set = f", or to {FROM_BACKUP} to give them those of the backup" if self.source.manifest else ""
            raise Refusal(
                f"{self.source.place} seems to be the backup of another cluster: {reason}. If these hosts were "
                f"installed anew in that cluster's place, set belay_restore_certificates to hosts to keep their "
                f"CAs{from_set}."
            )

    def _search(self) -> Config:
        """Add the keys in the hosts' other backups and in Kubespray's credentials. A plain snapshot has none."""
        change, search = self._change, KeySearch(self._keyring)
        members = [
            ControlPlaneHost(machine.name, files=dict.fromkeys(filter(None, [machine.encryption_path])))
            for machine in self.servers
        ]
        for folder in unique(self._settings[name] for name in ("belay_backup_dir", "belay_encryption_backup_dir")):
            search.on_hosts(change.fleet, members, self._histories.migrations, folder, change.timeout)
        if self.servers and (credentials := change.context.installer.credentials_file(self.servers[0].name)):
            search.beside(credentials)
        return search.as_config()

    def _try_out(self) -> list[Tried]:
        present = [read_config(machine.encryption_file or b"", self._keyring).config for machine in self.servers]
        configs = [*present, *self.saved, *self._searched]
        providers = unique(key for config in configs for key in config.kms_keys)
        plugins = [
            plugin_of(one.name, one.api_server, key) for one in self.servers if one.api_server for key in providers
        ]
        # On hosts that have nothing, the set is all that there is to go by.
        prefix = self._pod.etcd_stores()[0]["prefix"] if self.servers else None
        try:
            keys = Keys(self._keyring, configs, plugins)
            tried = (
                self._workshop.try_out(
                    self._whole, self.source.folder, self.source.snapshots, prefix or "", keys, compares=True
                )
                if prefix
                else []
            )
        except NoPrograms:
            if not self.refilled:
                raise
            tried = []
        if tried and not tried[0].contents["has_kubernetes"]:
            raise Refusal(
                f"{self.source.place} holds no Kubernetes cluster under {prefix}, where the API servers look."
            )
        return tried

    def _plan_keys(self) -> KeyPlan:
        if closed := self.unreadable:
            if not self._settings["belay_restore_allow_unreadable"]:
                raise Refusal(
                    f"No key of the backup, of the hosts or of their backups opens {'; '.join(closed)}. Make the "
                    "KMS plugin work or, for a plain snapshot, put a file with that key into belay_backup_dir. To "
                    "restore with objects that cannot be read, set belay_restore_allow_unreadable: true."
                )
            keys = [key for one in self.tried for group in one.groups if not group.is_opened for key in group.examples]
            self.notes.append(
                f"These cannot be read after the restore: {'; '.join(closed)}. The API servers may not get ready until "
                f"they are deleted with etcdctl. Among their keys are {listed(keys)}."
            )
        groups = [group for one in self.tried for group in one.groups if group.is_opened]
        if self.replaces_files:
            return KeyPlan(needs_migration=any(config.entries for config in self.saved))
        present = {one.name: present_config(one, self._keyring) for one in self.servers if one.name in self._whole}
        # A file that has just come from the backup does not say which key is the present one.
        stayed = [config for host, config in present.items() if host not in self._returned]
        present = {host: config if not stayed or config in stayed else None for host, config in present.items()}
        return plan_keys(present, groups, [*self._searched, *self.saved]) if self.tried and present else KeyPlan()

    def _probe_plugins(self) -> list[PluginState]:
        """Call each plugin that an API server will need. Without it, that server never gets ready."""
        plugins = []
        for machine in self.servers:
            config = self.keys.config or present_config(machine, self._keyring) or Config()
            configs = self.saved if self.replaces_files else [config]
            if machine.api_server and machine.name in self._whole:
                keys = unique(key for config in configs for key in config.kms_keys)
                plugins += [plugin_of(machine.name, machine.api_server, key) for key in keys]
        return probe_plugins(self._change.fleet, plugins, self._change.timeout)[0] if plugins else []

    def _has_old_key_id(self) -> bool:
        present = {state.plugin.key: state.key_id for state in self._plugins if state.key_id}
        return any(present.get(group.key, group.key_id) != group.key_id for one in self.tried for group in one.groups)

    def _plugin_obstacles(self) -> Iterator[str]:
        for state in self._plugins:
            subject = f"{state.plugin.host}: the plugin of the {state.plugin.key}"
            if state.doubt:
                self.notes.append(f"{subject} could not be tried: {state.doubt}.")
            for problem in filter(None, [state.problem, *state.cannot_unwrap.values()]):
                yield f"{subject} does not work: {problem}."

    def files_for(self, machine: Machine) -> Entries:
        """Return the files that a host gets while everything is stopped."""
        if self.replaces_files and self.source.manifest and machine.pods:
            return hosts.saved_files(machine, self.source.manifest, self.source.folder, replaces=True)
        if self.keys.config is None or machine.api_server is None:
            return {}
        saved = self.source.manifest.hosts.values() if self.source.manifest else ()
        paths = (host.encryption_path for host in [machine, *self.servers, *saved])
        path = next(filter(None, paths), self._settings["belay_encryption_path"])
        return files_for(machine, self.keys.config, FilePlace(path, path), self._keyring)

    def _misplaced(self, host: str, saved: SavedHost) -> Iterator[str]:
        """A new host must have the addresses that its files and certificates name."""
        named = {urlsplit(url).hostname for member in saved.members.values() for url in member["listens"]}
        addresses = {address for name in named if (address := address_in(name or "")) and not is_local(address)}
        if addresses and not self._change.fleet.is_image(host):
            own = self._change.fleet.call(host, HOST_IDENTITY, self._change.timeout)["addresses"]
            if lacking := sorted(addresses - set(own)):
                yield (
                    f"{host} does not have the address {listed(lacking)}, which its files in the backup name. Give it "
                    "that, or add it to belay_lost_hosts and join it afterwards."
                )

    def _set_obstacles(self) -> Iterator[str]:
        manifest = self.source.manifest
        if manifest is None:
            return
        if self.changed and self.refilled:
            yield (
                f"{listed(self.refilled)} has lost files, and those in the backup no longer fit, since the "
                f"{listed(list(self.changed))} has changed. Add it to belay_lost_hosts, and join it after the restore."
            )
        for host in self.refilled:
            yield from self._misplaced(host, manifest.hosts[host])
        for host, machine in self._whole.items() if self.replaces_files else ():
            saved = manifest.hosts.get(host)
            now = {name: [one.name, one.peer_urls, one.data_dir] for name, one in machine.members.items()}
            then = saved and {
                name: [one["name"], one["peer_urls"], one["data_dir"]] for name, one in saved.members.items()
            }
            if machine.pods and now != then:
                yield (
                    f"{host} is not in the backup with the same name, address and folder for etcd, so the backup's "
                    "files do not fit it. Add it to belay_lost_hosts, or set belay_restore_certificates: hosts."
                )
        if (version := parse_version(manifest.kubernetes)) and not self.replaces_files:
            for machine in self.servers:
                yield from self._skew(machine, version)

    def _skew(self, machine: Machine, then: Version) -> Iterator[str]:
        now = machine.api_server and machine.api_server.version
        if now and now[:2] < then[:2]:
            yield f"{machine.name} runs Kubernetes {now}, which may not read what {then} has stored. Upgrade it first."
        elif now and now[:2] > then[:2]:
            self.notes.append(
                f"The backup is of Kubernetes {then}, and the hosts run {now.series}. kubeadm-config, kube-proxy "
                "and the add-ons go back to the older release: run the upgrade again afterwards."
            )

    def _host_obstacles(self) -> Iterator[str]:
        change, names = self._change, [*hosts.CLIENTS, *(store.program for store in self.stores)]
        yield from hosts.file_obstacles(self._whole)
        for host in (host for host, machine in self._whole.items() if not machine.pods):
            self.notes.append(f"{host} has neither an API server nor etcd, and is left out. Join it afterwards.")
        requests = {}
        for host, machine in self._whole.items():
            requests[host] = [Change("outage_obstacle", programs=hosts.described(change.context, machine, names))]
        for host, (reply,) in change.fleet.ask(requests, change.timeout).items():
            if reply:
                yield f"{reply}." if isinstance(reply, HostFailure) else f"{host}: {reply}."

    def _etcd_obstacles(self) -> Iterator[str]:
        if not (self.refilled or any(store.number == 0 for store in self.stores)):
            yield f"No host has a static pod or a unit for {ETCD}. Put the hosts of its members into the group etcd."
        absent = len(self._change.context.lost) + len(self.refilled)
        for store in self.stores:
            size = self.source.snapshots[store.snapshot]["size"]
            yield from hosts.member_obstacles(store.program, store.members, size)
            endpoints = self._pod.etcd_stores()[store.number]["endpoints"]
            if others := (self.live[store.number] or {}).get("other_members"):
                yield (
                    f"{store.program} has members that run, and that no host of this restore has: {listed(others)}. "
                    "They would go on with the present data. Put their hosts into the group etcd, or stop them."
                )
            elif not self.live[store.number] and len(endpoints) > len(store.members) + absent:
                yield (
                    f"The API servers use {listed(endpoints)}, but {store.program} is only on "
                    f"{listed(list(store.members))}. Put the other hosts into the group etcd or, if they are gone for "
                    "good, into belay_lost_hosts."
                )
            yield from self._program_obstacles(store, size)

    def _program_obstacles(self, store: Store, size: int) -> Iterator[str]:
        requests = {
            host: [
                Change("etcd_abilities", member=asdict(member), **self._workshop.programs_on(host)),
                Change(
                    "require_room", folder=member.data_dir, size=size, purpose="the restored data beside the present"
                ),
            ]
            for host, member in store.members.items()
            if host in self._whole
        }
        proved = parse_version(self.tried[0].version) if self.tried else None
        for host, replies in self._change.fleet.ask(requests, SLOW_SECONDS).items():
            yield from (f"{reply}." for reply in replies if isinstance(reply, HostFailure))
            if not isinstance(replies[0], HostFailure):
                self.can_bump = self.can_bump and replies[0]["can_bump"]
                own = parse_version(replies[0]["version"])
                if own and proved and own[:2] < proved[:2]:
                    yield f"{host} has etcd {own}, and the scratch etcd was {proved}. Give all members one minor."
