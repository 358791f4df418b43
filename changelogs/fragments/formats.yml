---
minor_changes:
  - >-
    A file of your own advisories may state ``format: 1``. One with another format is refused.
bugfixes:
  - >-
    A comment after a value in a host's ``os-release``, or after a semicolon in its ``resolv.conf``, is no longer read
    as a part of the value.
