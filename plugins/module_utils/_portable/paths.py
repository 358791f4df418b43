"""Where belay.k8s keeps its state on a host."""

RECORDS_DIR = "/var/lib/belay"
STATE_DIR = RECORDS_DIR + "/encryption"
JOURNAL = STATE_DIR + "/journal.json"
HISTORY = STATE_DIR + "/history.json"
LEASE = STATE_DIR + "/lease.json"
# What the last write replaced, and which process was running then.
LAST_WRITE = STATE_DIR + "/last-write.json"
# In a backup's folder. Only a folder that has it is ever removed, so it is written first and removed last.
BACKUP_MARK = "backup.json"

# On any node: the backups of a trust repair, and the marks of one that has not ended.
TRUST_DIR = "/var/lib/belay/trust"
UNFINISHED_NODE = TRUST_DIR + "/unfinished-node.json"
UNFINISHED_SECRETS = TRUST_DIR + "/unfinished-secrets.json"

# On any node: the programs that have not been restarted since their certificates or kubeconfigs were edited.
OWED_RESTARTS = RECORDS_DIR + "/owed-restarts.json"
# All the files of one such edit, while they are written, so that no crash parts a key from its certificate.
PENDING_EDIT = RECORDS_DIR + "/pending-edit.json"
