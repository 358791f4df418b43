"""The host that a module runs on: where its files are, and how to run its programs."""

from __future__ import absolute_import, division, print_function

import errno
import os

from .errors import HostError

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

    RunCommand = Callable[[List[str]], Tuple[int, bytes, bytes]]

# sudo's secure_path often lacks the folders that installers use.
PROGRAM_FOLDERS = ("/usr/local/bin", "/opt/bin", "/usr/bin")
COMMAND_SECONDS = 120


class Host(object):
    def __init__(self, run_command, settings):
        # type: (RunCommand, Dict[str, Any]) -> None
        self.run_command = run_command
        self.root = os.path.expanduser(settings.get("root") or "/")  # type: str
        self.bin_dir = settings.get("bin_dir")  # type: Optional[str]
        self.kubeconfig = settings.get("kubeconfig")  # type: Optional[str]
        self.context = settings.get("context")  # type: Optional[str]
        self.kubectl = settings.get("kubectl")  # type: Optional[str]
        # A migration's claim on this host: its `run`, who it is `by`, and for how many `seconds`.
        self.lease = settings.get("lease") or {}  # type: Dict[str, Any]
        # As kubectl printed them, by path and content, so that a batch of requests starts it once.
        self.kubeconfigs = {}  # type: Dict[Tuple[str, bytes], Any]
        # By path. Where a batch only reads, each file is opened once, and all its requests see the same content.
        self.contents = {} if settings.get("only_reads") else None  # type: Optional[Dict[str, Optional[bytes]]]

    def path(self, path):
        # type: (str) -> str
        """Return where a path of the host really is. Links are followed as if the root were `/`."""
        if self.root == "/":
            return path
        if not os.path.isdir(self.root):
            raise HostError("belay_root names %s, which is not a folder" % self.root)
        resolved, pending, links = "/", path.split("/"), 0
        while pending:
            candidate = os.path.normpath(os.path.join(resolved, pending.pop(0)))
            try:
                target = os.readlink(self._under_root(candidate))
            except OSError as error:
                if error.errno == errno.ENOENT and ".." not in pending:
                    # Most paths that are asked for are absent, and no link lies below what is absent.
                    return self._under_root(os.path.normpath("/".join([candidate] + pending)))
                resolved = candidate
                continue
            links += 1
            if links > 40:
                raise HostError("%s is a loop of links" % path)
            if target.startswith(self._under_root("/")):
                target = "/" + target[len(self._under_root("/")) :]
            resolved = "/" if target.startswith("/") else resolved
            pending = target.split("/") + pending
        return self._under_root(resolved)

    def machine(self):
        # type: () -> Host
        """Return the machine that the module runs on, whatever the root is."""
        return self if self.root == "/" else Host(self.run_command, {})

    def _under_root(self, path):
        # type: (str) -> str
        return self.root.rstrip("/") + path

    def find_program(self, name):
        # type: (str) -> Optional[str]
        folders = [self.bin_dir] if self.bin_dir else []
        search = [self.path(folder) for folder in folders] + os.environ.get("PATH", "").split(os.pathsep)
        search += [self.path(folder) for folder in PROGRAM_FOLDERS]
        candidates = (os.path.join(folder, name) for folder in search if folder)
        return next((path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)), None)

    def run(self, argv, what):
        # type: (Sequence[str], str) -> bytes
        """Run a program, and return its output. Only its standard error is quoted, since the output may be secret."""
        try:
            status, output, errors = self.run_command(list(argv))
        except EnvironmentError as error:
            raise HostError("%s could not be started: %s" % (what, error.strerror))
        if status:
            lines = errors.decode("utf-8", "replace").strip().splitlines()
            raise HostError("%s ended with status %s: %s" % (what, status, " ".join(lines[-2:])[:400]))
        return output


def run_detached(host, command, what):
    # type: (Host, str, str) -> None
    """Run an operator's shell command, which may leave a server running."""
    # Its output goes to a file, as a pipe would stay open for as long as a server that it starts.
    script = 'log=$(mktemp); "$@" >"$log" 2>&1 </dev/null; status=$?; tail -n 2 "$log" >&2; rm -f "$log"; exit $status'
    host.run(["sh", "-c", script, "sh", "timeout", "--foreground", str(COMMAND_SECONDS), "sh", "-c", command], what)
