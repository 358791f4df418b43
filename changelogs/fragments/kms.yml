---
major_changes:
  - migrate_encryption - moves to KMS v2 from plaintext, a local key, KMS v1 or another plugin, and back, with
    ``belay_encryption_provider=kms`` and ``belay_encryption_kms``. After a new key in the KMS it rewrites without a
    restart, and says that the old key may go and which backups still need it.
minor_changes:
  - preflight, verify - the checks ``encryption.kms_plugin``, ``encryption.kms_key_lost``, ``encryption.kms_not_mounted``
    and ``encryption.kms_old_key`` call the KMS plugin of each member and of each joining host.
  - encryption_config_info - returns ``kms_plugins``, and counts values under KMS v2 by ``key_id``. Such values are now
    ``readable`` only if the host's plugin opens them.
