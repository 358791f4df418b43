"""What must hold before the first change of a migration to, from or within KMS."""

from __future__ import annotations

from collections.abc import Sequence

from ....module_utils._reads.kms import KEY_ID_METRIC
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.encryption.config import Key
from ..._kube.encryption.reader import read_config
from ..._kube.encryption.sharing import repeated_providers
from ..._model.control_plane import HostFile
from ..._model.etcd import StoredGroup
from ..._model.kms import is_ambiguous, lacks_mount, settings_of, socket_folder
from .control_plane import ControlPlane
from .kms_plugins import KmsPlugins
from .model import Step, Write
from .texts import config_text

# A mount of one of these would hide the API server's program, or what it needs.
_NEEDED_FOLDERS = ("/", "/bin", "/dev", "/etc", "/lib", "/proc", "/sys", "/usr", "/usr/local", "/usr/local/bin", "/var")
# And one of these would give the API server the sockets and secrets of other programs, such as containerd's.
_CROWDED_FOLDERS = ("/root", "/run", "/var/lib", "/var/run")


def other_providers(plane: ControlPlane, steps: Sequence[Step], target: Key) -> list[Key]:
    """Return the KMS providers, beside the target, that any API server will call on the way."""
    planned = [key for step in steps if isinstance(step, Write) for key in step.config.kms_keys]
    present = [key for current in plane.hosts.values() for key in current.kms_keys]
    return unique(key for key in [*present, *planned] if key != target)


def require_known_providers(plane: ControlPlane, kms: KmsPlugins, groups: Sequence[StoredGroup]) -> None:
    for group in groups:
        if group.key.is_kms and not kms.knows(group.key):
            raise Refusal(
                f"etcd holds {group} under {group.key}, such as {', '.join(group.examples)}, and no file on the hosts "
                "has that provider. Restart no API server. Add it to one member's file, with the same name and its "
                "plugin's endpoint, and run again."
            )
    for host, current in plane.hosts.items():
        file = current.member.active_file
        for key in current.kms_keys:
            if isinstance(file, HostFile) and is_ambiguous(file.config, key):
                raise Refusal(
                    f"{host} has the {key} several times, with different endpoints, so a value does not show which "
                    "plugin it needs. Store the data again with belay.k8s.storage_rewrite, keep only the first of "
                    "them, and run again."
                )


def require_mountable_sockets(plane: ControlPlane, kms: KmsPlugins, keys: Sequence[Key]) -> None:
    for plugin in kms.plugins(keys):
        pod, folder = plane.hosts[plugin.host].pod, socket_folder(plugin.key)
        hides = folder in _NEEDED_FOLDERS or any(mount.path.startswith(f"{folder}/") for mount in pod.mounts)
        if lacks_mount(pod, plugin.key) and (hides or folder in _CROWDED_FOLDERS):
            raise Refusal(
                f"{plugin.host}: the API server's pod has no mount for {settings_of(plugin.key).socket}, and one of "
                f"{folder} would {'hide what it needs' if hides else 'expose too much of the host'}. Give the socket a "
                "folder of its own, such as /run/kms, or mount it yourself."
            )


def require_visible_key_ids(plane: ControlPlane, target: Key) -> None:
    for host, pod in plane.pods.items():
        if target.is_kms and KEY_ID_METRIC in pod.flags.get("disabled-metrics", "").split(","):
            raise Refusal(
                f"{host}: --disabled-metrics has {KEY_ID_METRIC}, which alone shows the key that the API server "
                "writes with. Take it out, and run again."
            )


def require_acceptable_files(plane: ControlPlane, kms: KmsPlugins, steps: Sequence[Step]) -> None:
    """Refuse now, and not half way, if an API server would reject a file of the plan."""
    for step in (step for step in steps if isinstance(step, Write) and step.config.kms_keys):
        file = read_config(config_text(kms.config_on(step.host, step.config), plane.keyring).encode(), plane.keyring)
        if not (rejections := file.rejections(plane.hosts[step.host].pod.server)):
            continue
        if repeated := repeated_providers(file.config):
            raise Refusal(
                f"On the way, {', '.join(step.config.patterns)} would need different writers and the same "
                f"{repeated[0]}. No file can say that: it may name a KMS provider only once, and a wildcard too. "
                "Change the resources in a run of their own, while a local provider such as secretbox is in use, and "
                "move to or from KMS with the resources unchanged."
            )
        raise Refusal(f"The API server of {step.host} would refuse a file of the migration: {rejections[0]}.")
