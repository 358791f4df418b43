"""The hosts' root file system, and the programs that come from Debian."""

from __future__ import annotations

from pathlib import Path

from tests.hostlab.build.cache import built
from tests.hostlab.process import LabError, run
from tests.lab import debian

USER = "operator1"

# Hosts cannot install anything, so this covers what Kubespray asks apt for. Like most servers, they have no PyYAML.
PACKAGES = """
    apparmor apt-transport-https bash-completion busybox-static ca-certificates conntrack curl dbus e2fsprogs ebtables
    ethtool gnupg haproxy iproute2 ipset iptables iputils-ping kmod mergerfs nftables openssh-server openssl procps
    python3 python3-apt python3-grpcio rsync runc socat software-properties-common sudo systemd systemd-sysv unzip
    xfsprogs
""".split()

# These would act on the kernel that all hosts share with this machine, or use its time for nothing.
MASKED_UNITS = """
    apparmor.service apt-daily-upgrade.timer apt-daily.timer console-getty.service dev-hugepages.mount
    e2scrub_all.timer e2scrub_reap.service fstrim.timer getty.target haproxy.service proc-sys-fs-binfmt_misc.automount
    proc-sys-fs-binfmt_misc.mount sys-fs-fuse-connections.mount sys-kernel-config.mount sys-kernel-debug.mount
    sys-kernel-tracing.mount systemd-binfmt.service systemd-journald-audit.socket systemd-modules-load.service
    systemd-pstore.service systemd-random-seed.service systemd-remount-fs.service
""".split()

SETTINGS = {
    "etc/apt/sources.list": "",
    "etc/resolv.conf": "nameserver 127.0.0.1\n",
    "etc/sudoers.d/lab": f"{USER} ALL=(ALL) NOPASSWD: ALL\n",
    "etc/ssh/sshd_config.d/lab.conf": (
        "PermitRootLogin no\nPasswordAuthentication no\nAuthorizedKeysFile /etc/ssh/authorized_keys/%u\n"
    ),
    "etc/systemd/journald.conf": "[Journal]\nReadKMsg=no\nAudit=\n",
}

# Debian 12's etcd and containerd are too old for Kubernetes 1.33. Debian 13's run on Debian 12's libc.
NEWER_PACKAGES = ["containerd", "etcd-client", "etcd-server"]


def mirror() -> str:
    if found := debian.mirror():
        return found
    raise LabError("The host lab takes its Debian mirror from apt, and apt has no Debian source on this machine.")


def root_file_system() -> Path:
    return built("root", [USER, PACKAGES, MASKED_UNITS, SETTINGS], _bootstrap)


def newer_programs() -> Path:
    """The folder that holds containerd, ctr, etcd and their helpers."""
    return built("programs", NEWER_PACKAGES, lambda target: debian.unpack(NEWER_PACKAGES, target)) / "usr/bin"


def _bootstrap(root: Path) -> None:
    # In a mount namespace, so that an interrupted build leaves nothing mounted.
    run(
        *["unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=minbase", "--dpkgopt=force-unsafe-io"],
        *[
            f"--include={','.join(PACKAGES)}",
            "bookworm",
            str(root),
            f"deb [signed-by={debian.KEYRING}] {mirror()} bookworm main",
        ],
    )
    root.chmod(0o755)
    run("chroot", root, "useradd", "--create-home", "--shell", "/bin/bash", USER)
    for path, text in SETTINGS.items():
        (root / path).write_text(text)
    for unit in MASKED_UNITS:
        (root / "etc/systemd/system" / unit).symlink_to("/dev/null")
    # Debian's containerd looks for network plugins here.
    (root / "usr/lib/cni").symlink_to("/opt/cni/bin")
