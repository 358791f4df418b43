---
# The Pod Security Standards. The controls are in pod_security.py, which covers the same versions.
covers: {Kubernetes: ["1.0", "1.36"]}

# The minor version of the standards that first has each control, or each exception to the controls.
since:
  privilege_escalation: 8
  seccomp_fields: 19
  restricted_capabilities: 22
  run_as_user: 23
  windows_exception: 25
  probe_hosts: 34
  user_namespace_exception: 35

# These two are by the minor version of the standards that first allows them.
sysctls:
  0: >-
    kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range
    net.ipv4.tcp_syncookies
  27: net.ipv4.ip_local_reserved_ports
  29: net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time
  32: net.ipv4.tcp_rmem net.ipv4.tcp_wmem
  37: net.ipv4.tcp_notsent_lowat net.ipv4.tcp_slow_start_after_idle
selinux_types:
  0: container_t container_init_t container_kvm_t
  31: container_engine_t
