"""A kubelet's settings: its flags, its configuration files, and the address filter of its unit."""

from __future__ import annotations

import functools
import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple

from .._base.errors import NOT_READ, Unknown, known
from . import go_yaml
from .address_filter import AddressFilter, unit_filter
from .documents import Json, dig, section_of
from .flags import GO_TRUE, gates_in

KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
# A kubelet with protectKernelDefaults does not start unless the kernel has these.
DEMANDED_SYSCTLS = {
    "kernel.keys.root_maxbytes": "25000000",
    "kernel.keys.root_maxkeys": "1000000",
    "kernel.panic": "10",
    "kernel.panic_on_oops": "1",
    "vm.overcommit_memory": "1",
    "vm.panic_on_oom": "0",
}
# The rest of a kubelet's configuration may hold secrets.
KEPT_SETTINGS = (
    "cgroupDriver",
    "evictionHard",
    "failCgroupV1",
    "failSwapOn",
    "featureGates",
    "kubeReserved",
    "mergeDefaultEvictionSettings",
    "protectKernelDefaults",
    "reservedSystemCPUs",
    "resolvConf",
    "systemReserved",
)


class KubeletFlag(NamedTuple):
    file: str
    name: str
    # Empty unless it is known to be no secret.
    value: str


def gate_entries(config: Json) -> tuple[str, ...]:
    """Return a configuration's featureGates as Name=value."""
    return tuple(f"{name}={str(value).lower()}" for name, value in section_of(config, "featureGates").items())


def kept_settings(config: Json) -> Json:
    return {key: config[key] for key in KEPT_SETTINGS if key in config}


@functools.lru_cache(maxsize=64)
def read_kubelet_config(text: str) -> Json:
    """Parse a KubeletConfiguration. The result is shared: do not change it."""
    config = go_yaml.load(text.encode()).data if text.strip() else {}
    return config if isinstance(config, dict) else {}


@dataclass(frozen=True)
class KubeletSettings:
    # Without a unit, the flags are those that an installer has left in its files.
    has_unit: bool = False
    flags: tuple[KubeletFlag, ...] = ()
    # Its configuration files by path, the strongest last.
    configs: dict[str, Json] | Unknown = field(default_factory=dict)
    # The file, name and value of each IPAddressAllow and IPAddressDeny, drop-ins last.
    filter_settings: tuple[tuple[str, ...], ...] = ()
    # Whether it has a kubeconfig, and the host in that file's URL.
    joined: bool = False
    api_host: str | None = None
    # The names of the files that kubeadm has left for it in /var/lib/kubelet.
    kubeadm_files: tuple[str, ...] | Unknown = NOT_READ

    def flag(self, name: str) -> str | None:
        return next((flag.value for flag in reversed(self.flags) if flag.name == name), None)

    def is_on(self, flag: str, key: str) -> bool:
        """Tell whether a switch is on. A flag outranks the files."""
        if (given := self.flag(flag)) is not None:
            return given in GO_TRUE
        values = [config[key] for config in known(self.configs).values() if key in config]
        return bool(values) and values[-1] is True

    @property
    def gates(self) -> dict[str, bool]:
        """Return the feature gates that are set. For each gate, the flags outrank the files."""
        in_files = (entry for config in known(self.configs).values() for entry in gate_entries(config))
        return gates_in(*in_files, *(flag.value for flag in self.flags if flag.name == "feature-gates"))

    def file(self, flag: str, *keys: str) -> str | None:
        """Return the path that a flag names, or else a configuration file, from whose folder it starts."""
        for source, config in reversed(known(self.configs).items()):
            if not self.flag(flag) and (path := dig(config, *keys)):
                return posixpath.normpath(posixpath.join(posixpath.dirname(source), str(path)))
        return self.flag(flag) or None

    @property
    def address_filter(self) -> AddressFilter | None:
        return unit_filter(setting[1:] for setting in self.filter_settings)
