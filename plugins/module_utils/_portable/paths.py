"""Where belay.k8s keeps its state on a host."""

STATE_DIR = "/var/lib/belay/encryption"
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
