---
minor_changes:
  - >-
    A snapshot records what it looked for. A kernel option, folder, port or address that it did not look at is unknown
    when it is judged, and neither missing nor sound.
