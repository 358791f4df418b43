"""The kinds of change that belay.k8s makes to a cluster. Each keeps its records in a folder of its own on the hosts."""

from __future__ import annotations

from dataclasses import dataclass

from ...module_utils._portable.paths import RECORDS_DIR


@dataclass(frozen=True)
class ChangeKind:
    # Follows "the" in a sentence.
    title: str
    playbook: str
    folder: str
    # It may be what gets a cluster out of trouble, so no unfinished change holds it up.
    is_never_blocked: bool = False

    @property
    def journal(self) -> str:
        """Return the path of the record that exists for as long as the change is unfinished."""
        return f"{self.folder}/journal.json"


MIGRATION = ChangeKind("encryption migration", "belay.k8s.migrate_encryption", f"{RECORDS_DIR}/encryption")
RENEWAL = ChangeKind("renewal of certificates", "belay.k8s.renew_certificates", f"{RECORDS_DIR}/certificates", True)
ROTATION = ChangeKind("rotation of credentials", "belay.k8s.rotate_credentials", f"{RECORDS_DIR}/credentials")
ENDPOINT_MOVE = ChangeKind("move of the API endpoint", "belay.k8s.move_endpoint", f"{RECORDS_DIR}/endpoint")
BACKUP = ChangeKind("backup", "belay.k8s.backup", f"{RECORDS_DIR}/backup", True)
RESTORE = ChangeKind("restore", "belay.k8s.restore", f"{RECORDS_DIR}/restore", True)

# Those that can be left unfinished.
JOURNALLED = (MIGRATION, RENEWAL, ROTATION, ENDPOINT_MOVE, RESTORE)
# The phase in which a rotation may rest.
PREPARED = "prepared"
