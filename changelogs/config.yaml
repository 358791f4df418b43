---
title: belay.k8s
changes_file: changelog.yaml
changes_format: combined
changelog_nice_yaml: true
changelog_sort: version
# So that `make changelog` can be run again for the same release.
keep_fragments: true
notesdir: fragments
vcs: git
output:
  - file: CHANGELOG.rst
    format: rst
    global_toc: false
prelude_section_name: release_summary
prelude_section_title: Release Summary
trivial_section_name: trivial
sanitize_changelog: true
use_fqcn: true
mention_ancestor: false
sections:
  - [major_changes, Major Changes]
  - [minor_changes, Minor Changes]
  - [breaking_changes, Changes That Can Affect a Run]
  - [deprecated_features, Deprecated Features]
  - [removed_features, Removed Features]
  - [security_fixes, Security Fixes]
  - [bugfixes, Bugfixes]
  - [known_issues, Known Issues]
