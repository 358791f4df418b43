"""Which findings can mean that data is lost. Only a waiver that the operator writes by hand covers one of these."""

from __future__ import annotations

import fnmatch

from .._model.finding import Finding, Severity

# By family where possible, so that a new check is counted in until somebody decides otherwise.
AT_ANY_SEVERITY = (
    "encryption.*",
    "*.*etcd*",
    "*.*unfinished*",
    "config.fixed_setting",
    "host.old_cluster",
    "installer.too_many_hosts",
    "upgrade.first_host",
    "upgrade.recovery_cannot_restore",
)
# Their warnings are about other settings than their errors.
AS_ERRORS = ("upgrade.edit_reverted", "upgrade.fixed_setting", "upgrade.variable_removed")
# These say that data is not encrypted. It stays readable.
HARMLESS = ("encryption.not_in_effect", "encryption.plaintext_left", "encryption.resource_unknown")


def means_data_loss(check_id: str, finding: Finding) -> bool:
    patterns = (*AT_ANY_SEVERITY, *(AS_ERRORS if finding.severity is Severity.ERROR else ()))
    return check_id not in HARMLESS and any(fnmatch.fnmatchcase(check_id, pattern) for pattern in patterns)
