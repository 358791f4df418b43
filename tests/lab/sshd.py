"""An sshd on loopback, with sudo behind it. Its user, files and processes exist only in its own namespaces."""

from __future__ import annotations

import os
import platform
import shutil
import socket
import subprocess
from pathlib import Path

from . import binaries, debian
from .cluster import wait_for

USER, PASSWORD = "operator", "become-Password-4711"
# `openssl passwd -6 -salt belay` of PASSWORD.
HASH = "$6$belay$lU9diNEvCRWqeZrRmb0mlEW9MbX1txbg6wEL72RbtdnlYiANTrHhLXO.UV53sI.89r4SiKLALRKgjpbMuMe7b."
USUAL, IN_OPT = "/usr/bin/python3", "/opt/bin/python"
PACKAGES = ["libwrap0", "openssh-server", "openssh-sftp-server", "sudo"]
# Read-only overlays, in which the first folder wins. The mounts end with the process.
SCRIPT = """
mount -t overlay overlay -o "lowerdir=$1/usr:$2/usr:/usr" /usr
mount -t overlay overlay -o "lowerdir=$1/etc:/etc" /etc
for folder in /run /home /opt /var/log; do mount -t tmpfs -o mode=755 tmpfs $folder; done
cp -a "$1/opt/." /opt
install -d /run/sshd
install -d -o {user} /home/{user}
exec /usr/sbin/sshd -D -e -f "$1/sshd_config"
"""


def obstacle() -> str | None:
    """Say why the server cannot run on this machine, if it cannot."""
    if os.geteuid() != 0:
        return "an sshd with a user of its own needs root"
    if not (shutil.which("ssh") and shutil.which("ssh-keygen")):
        return "OpenSSH's client is not installed"
    if not os.path.exists(USUAL):
        return f"the host's user needs {USUAL}"
    if debian.mirror() is None:
        return "sshd and sudo are taken from Debian, and this is another system"
    if subprocess.run(["unshare", "--mount", "--pid", "--fork", "true"], capture_output=True).returncode:
        return "namespaces cannot be made here; a container must be privileged"
    if "overlay" not in Path("/proc/filesystems").read_text().split():
        return "the kernel has no overlay file system"
    return None


class Sshd:
    """Use it in a `with`. `python` is where the host has its Python, if it has one."""

    def __init__(self, folder: Path, python: str | None = USUAL) -> None:
        self.folder, self._python = folder, python
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]

    def variables(self) -> dict:
        """The user's own ssh configuration and known hosts are neither read nor written."""
        options = f"-F /dev/null -o IdentitiesOnly=yes -o UserKnownHostsFile={self.folder}/known_hosts"
        return {
            "ansible_connection": "ssh",
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": USER,
            "ansible_ssh_private_key_file": str(self.folder / "client"),
            "ansible_ssh_args": options,
            "ansible_become_password": PASSWORD,
            "ansible_remote_tmp": "~/.ansible/tmp",
        }

    def _write(self, name: str, text: str, mode: int = 0o644) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)

    def _prepare(self) -> None:
        for name in ("opt", "usr/bin"):
            (self.folder / name).mkdir(parents=True)
        for name in ("client", "host"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / name], check=True)
        self._write("known_hosts", f"[127.0.0.1]:{self.port} {(self.folder / 'host.pub').read_text()}")
        self._write("etc/authorized_keys", (self.folder / "client.pub").read_text())
        users = {"root": "0:0::/root:/bin/sh", "sshd": "900:900::/run/sshd:/bin/false"}
        users[USER] = f"901:901::/home/{USER}:/bin/sh"
        self._write("etc/passwd", "".join(f"{name}:x:{rest}\n" for name, rest in users.items()))
        self._write("etc/shadow", f"root:*:1::::::\n{USER}:{HASH}:1::::::\n", 0o600)
        self._write("etc/hosts", f"127.0.0.1 localhost {socket.gethostname()}\n")
        self._write("etc/sudoers", f"Defaults !fqdn, !lecture, timestamp_timeout=0\n{USER} ALL=(ALL) ALL\n", 0o440)
        self._write(
            "etc/pam.d/sudo",
            "auth required pam_unix.so\naccount required pam_permit.so\nsession required pam_permit.so\n",
        )
        settings = {
            "ListenAddress": f"127.0.0.1:{self.port}",
            "HostKey": self.folder / "host",
            "AuthorizedKeysFile": "/etc/authorized_keys",
            "AllowUsers": USER,
            "PasswordAuthentication": "no",
            "DisableForwarding": "yes",
            "PidFile": "none",
            "Subsystem": "sftp internal-sftp",
        }
        self._write("sshd_config", "".join(f"{name} {value}\n" for name, value in settings.items()))
        if self._python == IN_OPT:
            self._write("etc/os-release", "ID=flatcar\nVERSION_ID=4230.2.0\n")
            (self.folder / "opt/bin").mkdir()
            shutil.copy(USUAL, self.folder / IN_OPT.lstrip("/"))
        if self._python != USUAL:
            for python in [*Path("/usr/bin").glob("python*"), *Path("/usr/local/bin").glob("python*")]:
                hidden = self.folder / python.relative_to("/")
                hidden.parent.mkdir(parents=True, exist_ok=True)
                hidden.symlink_to("/nowhere")

    def __enter__(self) -> Sshd:
        self._prepare()
        packages = binaries.debian_packages("sshd", PACKAGES, platform.freedesktop_os_release()["VERSION_CODENAME"])
        namespaces = ["unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
        log = self.folder / "sshd.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [*namespaces, "sh", "-ec", SCRIPT.format(user=USER), "sh", self.folder, packages],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def listens() -> bool:
            assert self._process.poll() is None, log.read_text()
            return "Server listening" in log.read_text()

        try:
            wait_for("listening sshd", listens)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        self._process.kill()
        self._process.wait()
