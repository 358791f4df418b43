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
