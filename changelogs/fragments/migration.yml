---
breaking_changes:
  - >-
    A migration waits 40 s between any two restarts, for load balancers. ``belay_balancer_delay`` changes that. It
    refuses a retired key, a resource name that matches nothing, and a member that has lost its static pod.
  - >-
    A rewrite compacts etcd on its way, and stops before etcd is full. ``belay_etcd_quota`` is for members that hide
    theirs.
minor_changes:
  - >-
    The migration finds a missing key in its own backups, and reads the data with it.
