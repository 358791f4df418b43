---
minor_changes:
  - >-
    config.fixed_setting - looks for whatever keeps the old address, range or path of any setting that changes, also in
    the files of containerd, CRI-O and Docker. It is unknown where a host's present file cannot be compared.
  - >-
    config checks - the formats, choices and ranges of single values are now read from the real programs.
  - >-
    config checks - a file that only the real run can render is listed as not predicted, and no longer makes its check
    unknown.
  - >-
    config checks - judge PodSecurity's file, a file's ``apiVersion`` for the target version, and a file that lacks the
    document which its program looks for. ``config.file_missing`` also follows the paths within such files.
  - >-
    config checks - a ``--node-ip`` that is no address and a relative ``podLogsDir`` are no longer errors, since the
    kubelet starts with them. Neither is a file that a kubeadm patch may mount, which is unknown.
  - >-
    upgrade.setting_stranded - with a checkout, it is unknown where a host's present file cannot be compared.
  - >-
    plan - ``belay_plan_fail_on_changes`` also fails where a program's file could not be read or rendered, or a part of
    the plan could not be made.
