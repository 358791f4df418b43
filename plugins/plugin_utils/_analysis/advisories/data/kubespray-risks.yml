---
# Defects of which the guard sees only a part of the condition. The message says the rest.
advisories:
  - id: mirror_lacks_kubeadms_pause_image
    releases: [">=2.22.0 <2.22.2"]
    defect:
      - file: roles/download/defaults/main.yml
        has: '^pod_infra_version: "3\.9"'
    operations: [cluster, upgrade, scale]
    tags: [download]
    when:
      - version_in(planned.kubernetes, '<1.26') && !(is_set.pod_infra_version)
      - variables.kube_image_repo != 'registry.k8s.io'
    defaults: {kube_image_repo: registry.k8s.io}
    severity: warning
    message: >-
      This release lists pause 3.9, but kubeadm 1.24 asks for 3.7 and kubeadm 1.25 for 3.8. If your registry was
      filled from that list, the pull fails.
    fix: Copy the pause image that `kubeadm config images list` names to your registry.
    source: https://github.com/kubernetes-sigs/kubespray/commit/d8a8fb03a21704d53b437c28d1325bc5853a6437

  - id: fapolicyd_blocks_cni_plugins
    releases: [">=2.18.0 <2.23.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/*.yml
        lacks: fapolicyd
    operations: [cluster, upgrade, scale]
    tags: [preinstall]
    each_host: k8s_cluster
    when:
      - files."/etc/systemd/system/multi-user.target.wants/fapolicyd.service".exists
    severity: warning
    message: >-
      fapolicyd is enabled on this host, and this release leaves it on. Unless its rules trust the programs that the
      run installs, the network plugin does not start.
    fix: Add rules for bin_dir and /opt/cni/bin, or disable fapolicyd.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10081

  - id: metallb_gets_thirty_seconds
    releases: [">=2.22.1 <2.23.0"]
    defect:
      - file: roles/kubernetes-apps/metallb/tasks/main.yml
        has: 'wait --for=condition=ready pod .*component=controller"$'
    operations: [cluster, upgrade]
    tags: [apps, metallb]
    when:
      - is_on(variables.metallb_enabled)
    defaults: {metallb_enabled: false}
    severity: info
    message: The run waits 30 seconds for MetalLB's controller. It fails if the image takes longer to pull.
    fix: If it does, run again once the pod is ready.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10260

  - id: metallb_wait_watches_the_old_pod
    releases: [">=2.22.1 <2.25.0"]
    defect:
      - file: roles/kubernetes-apps/metallb/tasks/main.yml
        has: wait --for=condition=ready pod
    operations: [cluster, upgrade]
    tags: [apps, metallb]
    when:
      - is_on(variables.metallb_enabled)
      - image_tags."metallb-system/controller"
    defaults: {metallb_enabled: false}
    severity: info
    message: >-
      If the run changes MetalLB's controller, it may wait for the pod that is being replaced, and fail when that one
      goes.
    fix: If it does, run again once the new pod is ready.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10858

  - id: network_manager_given_the_stub_resolver
    releases: [">=2.18.0 <2.22.2"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0063-networkmanager-dns.yml
        has: global-dns-domain
        lacks: '127\.0\.0\.53'
    operations: [cluster, upgrade, scale]
    tags: [preinstall, resolvconf]
    each_host: k8s_cluster
    when:
      - variables.resolvconf_mode == 'host_resolvconf' && variables.dns_mode != 'none'
      - host.is_new && !(variables.upstream_dns_servers) && !(variables.nameservers)
      - files."/etc/systemd/system/multi-user.target.wants/NetworkManager.service".exists
      - matches(files."/etc/resolv.conf".text, '(?m)^nameserver 127[.]0[.]0[.]53')
    defaults: {resolvconf_mode: host_resolvconf, dns_mode: coredns, upstream_dns_servers: [], nameservers: []}
    severity: info
    message: >-
      The run gives NetworkManager the address of systemd-resolved's stub as its name server. If systemd-resolved gets
      its servers from NetworkManager, this host then resolves no names.
    fix: Name your servers in upstream_dns_servers.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10108

  - id: download_fails_when_not_modified
    releases: [">=2.18.0 <2.23.1"]
    defect:
      - file: roles/download/tasks/download_file.yml
        has: '''file already exists'' in get_url_result.msg'
        lacks: '== 304'
    operations: [cluster, upgrade, scale]
    tags: [download]
    when:
      - "!(operation.first_install)"
      - "!is_on(variables.skip_downloads)"
    defaults: {skip_downloads: false}
    severity: info
    on_request: true
    message: >-
      If a file without a checksum is left from an earlier run, and its server answers 304 Not Modified, the run takes
      that for a failed download.
    fix: If it does, delete the file from local_release_dir and run again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10452

  - id: failed_download_is_not_retried
    releases: [">=2.23.1 <2.23.2"]
    defect:
      - file: roles/download/tasks/download_file.yml
        has: 'get_url_result\.status_code == 304'
    operations: [cluster, upgrade, scale]
    tags: [download]
    when:
      - "!is_on(variables.skip_downloads)"
    defaults: {skip_downloads: false}
    severity: info
    on_request: true
    message: >-
      If a download fails without an HTTP status, as on a timeout, it is not retried. The run stops with an error
      about status_code that hides the cause.
    fix: If it does, run again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10613

  - id: priority_class_applied_once
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes-apps/cluster_roles/tasks/main.yml
        has: 'k8s-cluster-critical-pc\.yml"\n +state: latest\n +when'
    operations: [cluster]
    tags: [cluster-roles]
    when:
      - operation.first_install && length(groups.kube_control_plane) > `1`
    severity: info
    on_request: true
    message: >-
      The run creates a PriorityClass from the last control-plane host, and does not retry. It fails if that host's
      new API server does not answer at that moment.
    fix: If it does, run again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10469

  - id: workers_ignore_a_later_load_balancer
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/kubeadm/tasks/main.yml
        has: Update server field in kubelet kubeconfig
        lacks: loadbalancer_apiserver is defined
    operations: [cluster, upgrade]
    tags: [kubeadm]
    when:
      - "!(operation.first_install) && is_set.loadbalancer_apiserver"
    severity: info
    on_request: true
    message: >-
      If loadbalancer_apiserver was added or changed after the workers joined, their kubelets and kube-proxy keep the
      old address of the API.
    fix: Change `server` in each worker's kubelet.conf and in the ConfigMap kube-proxy before the old address goes.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10490

  - id: etcd_certificates_exceed_ssh_sessions
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: [roles/etcd/tasks/gen_nodes_certs_script.yml, roles/etcd/tasks/gen_certs_script.yml]
        has: Gather node certs
        lacks: ansible_ssh_retries
    operations: [cluster, upgrade, scale]
    tags: [etcd]
    when:
      - length(operation.hosts) > `10` && !stacks_etcd
      - >-
        contains(['flannel', 'canal', 'cilium'], variables.kube_network_plugin) || (variables.kube_network_plugin ==
        'calico' && variables.calico_datastore == 'etcd')
    defaults: {calico_datastore: kdd}
    severity: info
    message: >-
      Every node fetches its certificate from the first etcd host at once. With more than 10 forks that passes sshd's
      usual MaxSessions, and nodes drop out as unreachable.
    fix: Run with --forks 10 or fewer.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10515

  - id: crio_keeps_the_packages_runc_setting
    releases: [">=2.21.0 <2.24.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/cleanup.yaml
        has: cri-o-runc
        lacks: 01-crio-runc
    operations: [cluster, upgrade, scale]
    tags: [container-engine, crio]
    each_host: k8s_cluster
    when:
      - variables.container_manager == 'crio'
      - files."/etc/crio/crio.conf.d/01-crio-runc.conf".exists
    severity: warning
    message: >-
      The run removes the package cri-o-runc, but not its file in crio.conf.d. If that still names the package's runc,
      CRI-O does not start.
    fix: Delete /etc/crio/crio.conf.d/01-crio-runc.conf on the host.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10584

  - id: dhclient_drops_the_hosts_name_servers
    releases: [">=2.20.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/*set_facts.yml
        has: '^ +\{\{ .*nodelocaldns_ip.*configured_nameservers'
        lacks: 'supersede domain-name-servers.*nodelocaldns_ip.*configured_nameservers'
      - file: roles/kubernetes/preinstall/tasks/*set_facts.yml
        has: 'supersede domain-name-servers.*nodelocaldns_ip'
    operations: [cluster, upgrade, scale]
    tags: [preinstall, resolvconf]
    each_host: k8s_cluster
    when:
      - variables.resolvconf_mode == 'host_resolvconf' && variables.dns_mode != 'none'
      - "!(variables.nameservers) && !is_on(variables.disable_host_nameservers)"
      - files."/etc/dhcp/dhclient.conf".exists || files."/etc/dhclient.conf".exists
      - >-
        !matches(files."/etc/resolv.conf".text, '127[.]0[.]0[.]53')
    defaults: {resolvconf_mode: host_resolvconf, dns_mode: coredns, nameservers: [], disable_host_nameservers: false}
    severity: info
    on_request: true
    message: >-
      The run tells dhclient only the cluster's name server. If dhclient writes this host's resolv.conf, the host's
      own servers go at the next lease, and it resolves nothing while the cluster's DNS is down.
    fix: Name the host's servers in nameservers.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10548

  - id: swap_unit_outlives_the_run
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0010-swapoff.yml
        has: swapoff
        lacks: 'swap\.target'
    operations: [cluster, upgrade, scale]
    tags: [preinstall]
    each_host: k8s_cluster
    when:
      - is_on(variables.kubelet_fail_swap_on) && host.system.id != 'fedora'
      - matches(files."/proc/swaps".text, '(?m)^/')
      - files."/etc/fstab".text && !matches(files."/etc/fstab".text, '(?m)^[^#].*\sswap\s')
    defaults: {kubelet_fail_swap_on: true}
    severity: warning
    message: >-
      This host has swap that is not in /etc/fstab, and the run turns it off only until the next boot. If a unit of
      systemd turns it on again, the kubelet does not start.
    fix: Run `systemctl mask swap.target` on the host.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10587

  - id: resolved_settings_overwritten
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0061-systemd-resolved.yml
        has: 'dest: /etc/systemd/resolved\.conf$'
    operations: [cluster, scale]
    tags: [preinstall, resolvconf]
    each_host: k8s_cluster
    when:
      - variables.resolvconf_mode == 'host_resolvconf' && variables.dns_mode != 'none'
      - host.is_new
      - matches(files."/etc/systemd/resolved.conf".text, '(?m)^[A-Za-z]+=')
    defaults: {resolvconf_mode: host_resolvconf, dns_mode: coredns}
    severity: info
    message: >-
      This host has settings of its own in resolved.conf. If systemd-resolved runs, the run replaces the whole file.
    fix: Move them to a file in /etc/systemd/resolved.conf.d.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10732

  - id: resolved_name_servers_overwritten
    releases: [">=2.18.0 <2.24.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0061-systemd-resolved.yml
        has: 'dest: /etc/systemd/resolved\.conf$'
    operations: [cluster, scale]
    tags: [preinstall, resolvconf]
    each_host: k8s_cluster
    when:
      - variables.resolvconf_mode == 'host_resolvconf' && variables.dns_mode != 'none'
      - host.is_new && !(variables.upstream_dns_servers) && !(variables.nameservers)
      - matches(files."/etc/systemd/resolved.conf".text, '(?m)^DNS=\S')
      # The run's own file, from an earlier try, has this line.
      - '!matches(files."/etc/systemd/resolved.conf".text, ''(?m)^FallbackDNS=$'')'
      - files."/run/systemd/resolve/resolv.conf".exists
    defaults: {resolvconf_mode: host_resolvconf, dns_mode: coredns, upstream_dns_servers: [], nameservers: []}
    severity: warning
    message: >-
      The run replaces resolved.conf, which names this host's name servers, and puts none in their place. Unless an
      interface has its own, the host then resolves no names, and the downloads fail.
    fix: Name them in upstream_dns_servers, or move them to a file in /etc/systemd/resolved.conf.d.
    source: https://github.com/kubernetes-sigs/kubespray/issues/10724

  - id: facts_gathered_before_python
    releases: [">=2.24.0 <2.24.1"]
    defect:
      - file: [roles/kubespray-defaults/tasks/main.yaml, roles/kubespray-defaults/tasks/main.yml]
        has: not in ansible_play_role_names or
    operations: [cluster, scale]
    tags: [always]
    each_host: k8s_cluster
    when:
      - host.is_new && !(is_set.fallback_ips)
      - >-
        host.system.id == 'flatcar' || !(files."/usr/bin/python3".exists || files."/usr/bin/python".exists ||
        files."/usr/libexec/platform-python".exists)
    severity: info
    message: The run gathers this host's addresses before it installs Python. It fails if the host has none yet.
    fix: Install Python on the host first.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10867

  - id: collection_gathers_facts_before_python
    releases: [">=2.24.1 <2.25.0"]
    defect:
      - file: [roles/kubespray-defaults/tasks/main.yaml, roles/kubespray-defaults/tasks/main.yml]
        has: 'intersect.*kubernetes-sigs\.kubespray\.bootstrap-os'
    operations: [cluster, scale]
    tags: [always]
    each_host: k8s_cluster
    when:
      - host.is_new && !(is_set.fallback_ips)
      - >-
        host.system.id == 'flatcar' || !(files."/usr/bin/python3".exists || files."/usr/bin/python".exists ||
        files."/usr/libexec/platform-python".exists)
    severity: info
    message: >-
      If Kubespray is run as a collection, it gathers this host's addresses before it installs Python. It fails if the
      host has none yet.
    fix: Install Python on the host first.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11073

  - id: image_cache_of_another_user
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/download/tasks/prep_download.yml
        has: '/images"\n +state: directory\n +recurse: yes'
    operations: [cluster, upgrade, scale]
    tags: [download]
    when:
      - is_on(variables.download_force_cache) || is_on(variables.download_run_once)
    defaults: {download_force_cache: false, download_run_once: false}
    severity: info
    message: >-
      The run sets the mode of every file in its folders of images, without becoming root. It fails if an earlier run
      saved images there as root.
    fix: Give the files in download_cache_dir to the user who runs Ansible.
    source: https://github.com/kubernetes-sigs/kubespray/pull/10900

  - id: helm_repository_cannot_move
    releases: [">=2.19.0 <2.25.0"]
    defect:
      - file: roles/helm-apps/vars/main.yml
        has: helm_repository_defaults
        lacks: force_update
    operations: [cluster, upgrade]
    when:
      - "!(operation.first_install)"
      - is_set.kubelet_csr_approver_repository_url || is_set.custom_cni_chart_repository_url
    severity: info
    message: >-
      If the URL of a chart's repository has changed since the last run, Helm refuses to add it under the same name,
      and the run fails.
    fix: Run `helm repo remove` for it on the first control-plane host.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11043

  - id: reset_guesses_the_network_service
    releases: [">=2.18.0 <2.27.0"]
    defect:
      - file: roles/reset/tasks/main.yml
        has: Restart network
        lacks: Gather active network services
    operations: [reset, remove_node]
    tags: [reset, services, network]
    when:
      - operation.name == 'reset' || is_on(variables.reset_nodes)
      - is_on(variables.reset_restart_network) && !(is_set.reset_restart_network_service_name)
    defaults: {reset_nodes: true, reset_restart_network: true}
    severity: info
    on_request: true
    message: >-
      The reset ends by restarting the network service that it takes to be usual for the distribution. It fails there
      on a host that uses another, such as Debian with systemd-networkd or Ubuntu with NetworkManager.
    fix: On such hosts, leave that task out and restart the service yourself.
    set: {reset_restart_network: false}
    source: https://github.com/kubernetes-sigs/kubespray/pull/11678

  - id: reset_fails_on_linked_kubelet_folder
    releases: [">=2.21.0 <2.25.0"]
    defect:
      - file: roles/reset/tasks/main.yml
        has: 'lsattr -laR /var/lib/kubelet$'
    operations: [reset, remove_node]
    tags: [reset]
    when:
      - operation.name == 'reset' || is_on(variables.reset_nodes)
    defaults: {reset_nodes: true}
    severity: info
    on_request: true
    message: >-
      On a host whose /var/lib/kubelet is a symbolic link, the reset fails at lsattr, before it deletes the cluster's
      files.
    fix: Add a slash to that path in roles/reset/tasks/main.yml.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11074

  - id: task_delegated_to_a_host_named_item
    releases: [">=2.18.0 <2.25.0"]
    defect:
      - file: roles/kubernetes/control-plane/tasks/define-first-kube-control.yml
        has: 'delegate_to: item$'
    operations: [cluster, upgrade]
    tags: [master, control-plane]
    when:
      - "!(operation.first_install)"
      - is_set.ansible_host || is_set.ansible_user
    severity: info
    on_request: true
    message: >-
      One task is delegated to a host named `item`, which has only the variables of the group all. The run fails there
      if a connection variable of that group, such as ansible_host, refers to a variable of single hosts.
    fix: Set such connection variables for each host.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11060

  - id: slow_connection_ends_a_host
    releases: [">=2.18.0 <2.26.0"]
    defect:
      - file: ansible.cfg
        has: '^\[defaults\]'
        lacks: '^timeout'
    operations: [cluster, upgrade, scale]
    tags: [always]
    when:
      - "!(is_set.ansible_timeout || is_set.ansible_ssh_timeout)"
    severity: info
    on_request: true
    message: >-
      Kubespray's ansible.cfg leaves the connection's timeout at 10 seconds. A host that takes longer to log in or to
      start sudo, as under load, drops out of the run.
    set: {ansible_timeout: 300}
    source: https://github.com/kubernetes-sigs/kubespray/pull/11354

  - id: fedora_coreos_lacks_cni_package
    releases: [">=2.18.0 <2.27.0"]
    defect:
      - file: [roles/bootstrap-os/defaults/main.yml, roles/bootstrap_os/defaults/main.yml]
        has: fedora_coreos_packages
        lacks: containernetworking-plugins
    operations: [cluster, scale]
    tags: [bootstrap-os]
    each_host: k8s_cluster
    when:
      - variables.container_manager == 'crio' && host.system.id == 'fedora'
      - files."/run/ostree-booted".exists
    severity: info
    message: >-
      CRI-O needs containernetworking-plugins, which the run does not add to Fedora CoreOS. It does not start on an
      image that lacks the package.
    fix: Add the package to fedora_coreos_packages.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11273

  - id: calico_node_is_throttled
    releases: [">=2.18.0 <2.28.0"]
    defect:
      - file: [roles/*/*/defaults/main.yml, roles/*/defaults/main.yml]
        has: '^calico_node_cpu_limit: 300m'
    operations: [cluster, upgrade]
    tags: [network]
    when:
      - variables.kube_network_plugin == 'calico' && !(is_set.calico_node_cpu_limit)
    severity: info
    on_request: true
    message: >-
      calico-node is limited to 0.3 CPUs. With many pods or policies it is throttled, applies changes late and may
      fail its probes.
    set: {calico_node_cpu_limit: 2000m}
    source: https://github.com/kubernetes-sigs/kubespray/pull/11914

  - id: restart_misses_pod_named_like_a_file
    releases: [">=2.18.0 <2.28.0"]
    defect:
      - file: roles/kubernetes/control-plane/handlers/main.yml
        has: 'crictl pods --name kube-apiserver\*'
    operations: [cluster, upgrade]
    tags: [master, control-plane]
    when:
      - "!(operation.first_install) && variables.container_manager != 'docker'"
    severity: info
    on_request: true
    message: >-
      If the login folder of a control-plane host has a file such as kube-apiserver.yaml, the shell puts its name into
      the command that restarts that program. The program is then not restarted.
    fix: >-
      Move files whose names start with kube-apiserver, kube-scheduler or kube-controller-manager out of that folder.
    source: https://github.com/kubernetes-sigs/kubespray/pull/11943

  - id: subscription_check_may_hang
    releases: [">=2.18.0 <2.28.0"]
    defect:
      - file: [roles/bootstrap-os/tasks/*.yml, roles/bootstrap_os/tasks/*.yml]
        has: subscription-manager status
        lacks: rh_subscription_check_timeout
    operations: [cluster, upgrade, scale]
    tags: [bootstrap-os]
    each_host: k8s_cluster
    when:
      - host.system.id == 'rhel'
    severity: info
    on_request: true
    message: >-
      The run waits without a limit for `subscription-manager status`. If that hangs on this host, the run stands
      still and does not say where.
    fix: Try the command on the host first.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12115

  - id: removal_becomes_root_on_the_controller
    releases: [">=2.28.0 <2.29.0"]
    defect:
      - file: playbooks/remove_node.yml
        has: 'hosts: localhost\n +tasks:'
    operations: [remove_node]
    severity: info
    on_request: true
    message: >-
      With --become, the removal's first play uses sudo on the controller. It fails there, before any change, if your
      user may not.
    fix: >-
      Set `ansible_become: true` for the cluster's hosts, and leave out --become.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12420

  - id: docker_meets_retired_bullseye_backports
    releases: [">=2.18.0 <2.29.0"]
    defect:
      - file: roles/container-engine/docker/tasks/main.yml
        has: docker-ce repository
        lacks: 'archive\.debian\.org'
    operations: [cluster, upgrade, scale]
    tags: [container-engine, docker]
    each_host: k8s_cluster
    when:
      - variables.container_manager == 'docker'
      - >-
        matches(files."/etc/apt/sources.list".text,
        '(?m)^deb.*//(?!archive|snapshot)[^/]*debian[.]org/\S*\s+bullseye-backports')
    severity: warning
    message: >-
      This host lists bullseye-backports, which has left Debian's mirrors. apt fails when the run adds Docker's
      repository.
    fix: Remove that line from /etc/apt/sources.list, or point it to archive.debian.org.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12434

  - id: system_upgrade_uses_old_package_lists
    releases: [">=2.23.0 <2.29.0"]
    defect:
      - file: roles/upgrade/system-upgrade/tasks/apt.yml
        has: 'upgrade: dist'
        lacks: update_cache
    operations: [upgrade]
    tags: [system-upgrade]
    each_host: k8s_cluster
    when:
      - is_on(variables.system_upgrade) && contains(host.system.like, 'debian')
    defaults: {system_upgrade: false}
    severity: info
    message: >-
      The system's upgrade does not refresh apt's lists. If they are old, it misses updates, or fails on packages that
      the mirror no longer has.
    fix: Run `apt-get update` on the host first.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12465

  - id: certificate_lacks_default_address
    releases: [">=2.28.0 <2.28.1"]
    defect:
      - file: roles/kubernetes/control-plane/tasks/kubeadm-setup.yml
        has: '''ansible_default_ipv6'', ''ansible_default_ipv4'', ''address'''
    operations: [cluster, upgrade]
    tags: [control-plane]
    each_host: kube_control_plane
    when:
      - is_set.ip || is_set.ip6
    severity: info
    on_request: true
    message: >-
      A new certificate of the API server lacks the address of this host's default route, if that is not its `ip`.
      Clients that call it there refuse the certificate.
    fix: Add that address to supplementary_addresses_in_ssl_keys.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12413

  - id: unknown_sysctl_stops_the_run
    releases: [">=2.18.0 <2.29.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0080-system-configurations.yml
        has: 'reload: (yes|true)'
        lacks: ignoreerrors
    operations: [cluster, scale]
    tags: [preinstall]
    each_host: k8s_cluster
    when:
      - host.is_new && !(is_set.sysctl_file_path)
      - matches(files."/etc/sysctl.d/99-sysctl.conf".text, '(?m)^[a-z]')
    severity: info
    on_request: true
    message: >-
      The run loads all of this host's 99-sysctl.conf, which has settings of its own. It fails if the kernel does not
      know one of them.
    fix: Try `sysctl -p /etc/sysctl.d/99-sysctl.conf` on the host, and remove what it refuses.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12514

  - id: calico_needs_the_service_address
    releases: [">=2.18.0 <2.30.0"]
    defect:
      - file: roles/network_plugin/calico/templates/kubernetes-services-endpoint.yml.j2
        has: 'if calico_bpf_enabled %'
    operations: [cluster]
    tags: [network]
    when:
      - operation.first_install && variables.kube_network_plugin == 'calico'
      - "!is_on(variables.calico_bpf_enabled) && !(is_set.loadbalancer_apiserver)"
    defaults: {calico_bpf_enabled: false}
    severity: info
    on_request: true
    message: >-
      Calico calls the API at its Service's address, and not through the node's own load balancer. On a node that
      cannot reach that address, as without a route to it, no pod gets a network.
    fix: Give each node a default route, or one to kube_service_addresses.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12598

  - id: retry_of_kubeadm_init_cannot_succeed
    releases: [">=2.27.0 <2.30.0"]
    defect:
      - file: roles/kubernetes/control-plane/tasks/kubeadm-setup.yml
        has: kubeadm_ignore_preflight_errors
        lacks: _errors_from_first_try
    operations: [cluster]
    tags: [control-plane]
    when:
      - operation.first_install && !contains(to_array(variables.kubeadm_ignore_preflight_errors), 'all')
    defaults: {kubeadm_ignore_preflight_errors: []}
    severity: info
    on_request: true
    message: >-
      If `kubeadm init` fails once, its retries fail on the files that it left. Their error about existing manifests
      and a port in use is not the cause.
    fix: If it does, read the first attempt's error, and reset the host before the next run.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12785

  - id: removal_needs_the_etcd_member
    releases: [">=2.29.1 <2.31.0"]
    defect:
      - file: roles/remove-node/remove-etcd-node/tasks/main.yml
        has: 'etcd_peer_url\)\)\[0\]'
    operations: [remove_node]
    each_host: etcd
    when:
      - length(etcd_members) < length(groups.etcd)
    severity: warning
    message: >-
      etcd has fewer members than the group etcd has hosts. If this host's member is the one that is gone, as after an
      earlier attempt, the run fails when it looks for it.
    fix: If so, take the host out of the group etcd before you remove it.
    source: https://github.com/kubernetes-sigs/kubespray/pull/12949

  - id: etcd_removal_lacks_the_lost_hosts_address
    releases: [">=2.29.1"]
    defect:
      - file: roles/remove-node/remove-etcd-node/tasks/main.yml
        has: etcd_peer_url
      - file: roles/kubespray_defaults/defaults/main/main.yml
        has: '^etcd_access_address: .*\[''main_access_ip''\] \}\}'
    operations: [remove_node]
    each_host: etcd
    when:
      - "!is_on(variables.reset_nodes)"
      - "!(is_set.etcd_access_address || is_set.etcd_peer_url || is_set.main_access_ip)"
    defaults: {reset_nodes: true}
    severity: info
    message: >-
      With reset_nodes off, the run does not work out this host's address, by which it finds the etcd member. Unless
      the fact cache still has main_access_ip, it fails before the member is removed.
    fix: Set etcd_access_address for this host to the address in its peer URL.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13099

  - id: docker_restarted_too_often
    releases: [">=2.20.0 <2.31.0"]
    defect:
      - file: roles/container-engine/docker/templates/docker.service.j2
        has: '^StartLimitBurst=3$'
      - file: roles/container-engine/cri-dockerd/handlers/main.yml
        has: 'restart docker\.service'
    operations: [cluster, upgrade, scale]
    tags: [container-engine, docker]
    when:
      - variables.container_manager == 'docker'
    severity: info
    on_request: true
    message: >-
      The run restarts Docker several times, and its unit allows three starts a minute. On a fast host systemd refuses
      the next, and the run fails.
    fix: If it does, run `systemctl reset-failed docker` on the host and run again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13005

  - id: old_kubeadm_patches_stay
    releases: [">=2.27.0 <2.31.0"]
    defect:
      - file: roles/kubernetes/kubeadm_common/tasks/main.yml
        has: 'index_var: suffix'
        lacks: 'state: absent'
    operations: [cluster, upgrade]
    each_host: k8s_cluster
    when:
      - type(variables.kubeadm_patches) == 'array' && variables.kubeadm_patches
      - length(host.patches[?matches(@, '[0-9][+]')]) > length(variables.kubeadm_patches)
    defaults: {kubeadm_patches: []}
    severity: warning
    message: >-
      This host has more of kubeadm's patches than kubeadm_patches lists. The run deletes none, so kubeadm still
      applies those that the inventory has dropped.
    fix: Delete the numbered files in /etc/kubernetes/patches. The run writes the current ones again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13019

  - id: flatcar_does_not_wait_for_api_server
    releases: [">=2.18.0 <2.31.0"]
    defect:
      - file: roles/kubernetes/preinstall/handlers/main.yml
        has: 'not ansible_os_family in \["Flatcar".*is_fedora_coreos'
    operations: [cluster, upgrade]
    tags: [resolvconf]
    each_host: kube_control_plane
    when:
      - variables.resolvconf_mode == 'host_resolvconf' && variables.dns_mode != 'none'
      - host.system.id == 'flatcar'
    defaults: {resolvconf_mode: host_resolvconf, dns_mode: coredns}
    severity: info
    on_request: true
    message: >-
      When the run changes this host's resolver, it restarts the API server and, on Flatcar, does not wait for it. A
      task that calls the API right afterwards may fail.
    fix: If one does, run again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13063

  - id: few_inotify_instances
    releases: [">=2.18.0 <2.31.0"]
    defect:
      - file: roles/kubernetes/preinstall/tasks/0080-system-configurations.yml
        has: sysctl
        lacks: max_user_instances
    operations: [cluster]
    tags: [preinstall]
    when:
      - operation.first_install && !matches(to_string(variables.additional_sysctl), 'max_user_instances')
      - matches(files."/proc/sys/fs/inotify/max_user_instances".text, '^128\s*$')
    defaults: {additional_sysctl: []}
    severity: info
    on_request: true
    message: >-
      The run leaves the kernel's limit of 128 inotify instances for each user. On a node with many pods, programs
      then fail with "too many open files".
    set: {additional_sysctl: [{name: fs.inotify.max_user_instances, value: 8192}]}
    source: https://github.com/kubernetes-sigs/kubespray/pull/13075

  - id: multus_written_for_a_host_outside
    releases: [">=2.29.0"]
    defect:
      - file: roles/network_plugin/multus/tasks/main.yml
        has: 'hostvars \| json_query\(host_query\)'
    operations: [cluster, upgrade]
    tags: [network, multus]
    when:
      - is_on(variables.kube_network_plugin_multus)
      - is_set.container_manager && length(groups.all) > length(groups.k8s_cluster)
    defaults: {kube_network_plugin_multus: false}
    severity: info
    message: >-
      The inventory's first host with a container_manager writes Multus's DaemonSet. If that host is no node of this
      cluster, none is written, and Multus is not installed or updated.
    fix: Set container_manager for the group k8s_cluster only.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13309

  - id: multus_installed_without_its_permissions
    releases: [">=2.29.0"]
    defect:
      - file: roles/network_plugin/multus/tasks/main.yml
        has: 'run_once: true\n +with_items: .*\(?multus_manifest_1\.results'
        lacks: 'hostvars.*\]\.multus_manifest_1'
    operations: [cluster]
    tags: [network, multus]
    when:
      - is_on(variables.kube_network_plugin_multus)
      - "!(daemonsets[?contains(name, 'multus')]) && length(groups.k8s_cluster) > `1`"
    defaults: {kube_network_plugin_multus: false}
    severity: info
    message: >-
      If the first host of k8s_cluster is not the first of the control plane, the run applies Multus's DaemonSet
      without its service account, role and definition. Its pods are then not created.
    fix: List kube_control_plane first among the children of k8s_cluster.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13053

  - id: multus_token_expires
    releases: [">=2.18.0"]
    defect:
      - file: roles/network_plugin/multus/templates/multus-daemonset.yml.j2
        has: multus
        lacks: 'token-reload|cleanup-config-on-exit'
    operations: [cluster, upgrade]
    tags: [network, multus]
    when:
      - is_on(variables.kube_network_plugin_multus)
    defaults: {kube_network_plugin_multus: false}
    severity: info
    message: >-
      Multus copies its token to the node once, when its pod starts. When that token ends, which is after a year
      unless the API server is set otherwise, no pod on the node gets a network.
    fix: Restart Multus's DaemonSet before then.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13127

  - id: post_upgrade_alone_does_not_uncordon
    releases: [">=2.18.0"]
    defect:
      - file: roles/upgrade/post-upgrade/tasks/main.yml
        has: 'needs_cordoning ?\| ?default\(false\)'
        lacks: needs_cordoning is not defined
    operations: [upgrade]
    tags: [post-upgrade]
    when:
      - contains(operation.tags, 'post-upgrade')
      - "!contains(operation.tags, 'pre-upgrade') && !contains(operation.tags, 'all')"
    severity: warning
    message: >-
      post-upgrade uncordons only a node that pre-upgrade cordoned in the same run. With these tags it uncordons none.
    fix: Run `kubectl uncordon` for the nodes that an earlier run left cordoned.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13073

  - id: custom_cni_bound_to_kube_system
    releases: [">=2.22.0"]
    defect:
      - file: roles/network_plugin/custom_cni/tasks/main.yml
        has: 'namespace: "kube-system"'
    operations: [cluster, upgrade]
    tags: [network]
    when:
      - variables.kube_network_plugin == 'custom_cni' && is_set.custom_cni_manifests
    severity: info
    message: >-
      The run applies custom_cni_manifests with --namespace=kube-system. It fails if an object in them names another
      namespace, as those of recent Cilium do.
    fix: Apply such objects yourself, or install the plugin from its chart.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13091

  - id: kubeadm_token_needs_a_default_route
    releases: [">=2.18.0"]
    defect:
      - file: roles/kubernetes/control-plane/tasks/kubeadm-setup.yml
        has: 'admin\.conf token create"$'
    operations: [cluster, upgrade, scale]
    when:
      - files."/proc/net/route".text && !matches(files."/proc/net/route".text, '(?m)^\S+\s+0{8}\s')
      - >-
        !matches(files."/proc/net/ipv6_route".text, '(?m)^0{32}\s00\s0{32}\s00\s(?!0{32})')
    severity: info
    message: >-
      The first control-plane host has no default route in its main table. The run calls `kubeadm token create`
      without a configuration, and kubeadm is reported to fail when it cannot choose an address by that route.
    fix: Give the host a default route, even one that leads nowhere.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13156

  - id: kube_vip_balances_without_ipvs
    releases: [">=2.22.0"]
    defect:
      - file: roles/kubernetes/node/tasks/main.yml
        has: 'kube_proxy_mode == ''ipvs'''
        lacks: 'ipvs_required|kube_vip_lb_enable'
      - file: roles/kubernetes/node/templates/manifests/kube-vip.manifest.j2
        has: kube_vip_lb_enable
    operations: [cluster, upgrade]
    tags: [node]
    when:
      - is_on(variables.kube_vip_enabled) && is_on(variables.kube_vip_lb_enable)
      - variables.kube_proxy_mode != 'ipvs'
    defaults: {kube_vip_enabled: false, kube_vip_lb_enable: false, kube_proxy_mode: ipvs}
    severity: info
    message: >-
      kube-vip balances the API with IPVS, whose modules and tools the run installs only for kube-proxy. It cannot
      balance on a host that does not load ip_vs by itself.
    fix: Load ip_vs and ip_vs_rr at boot on the control-plane hosts.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13325

  - id: cilium_override_applied_too_early
    releases: [">=2.27.0"]
    defect:
      - file: roles/network_plugin/cilium/tasks/apply.yml
        has: 'cilium_bgp_advertisements\|length>0\)\s+- name: .*Create CiliumBGPNodeConfigOverride'
    operations: [cluster, upgrade]
    tags: [network, cilium]
    when:
      - variables.kube_network_plugin == 'cilium'
      - variables.cilium_bgp_node_config_overrides && !(variables.cilium_bgp_advertisements)
    defaults: {cilium_bgp_node_config_overrides: [], cilium_bgp_advertisements: []}
    severity: info
    message: >-
      Without advertisements, the run does not wait for the definition of CiliumBGPNodeConfigOverride. It fails if
      Cilium's operator has not made that yet.
    fix: If it does, run again.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13366

  - id: etcd_keys_in_verbose_output
    releases: [">=2.18.0"]
    defect:
      - file: roles/etcd/tasks/gen_certs_script.yml
        has: 'slurp:'
        lacks: 'slurp:\n(?: .*\n)*? +no_log'
    operations: [cluster, upgrade]
    tags: [etcd]
    when:
      - variables.ansible_verbosity
      - length(groups.etcd) > `1` && !stacks_etcd
    defaults: {ansible_verbosity: 0}
    severity: info
    message: >-
      The run copies etcd's private keys, with that of its CA, between the members without no_log. With -v, or a
      callback that records results, they are in its output.
    fix: Run Kubespray without -v, or keep its output as secret as the keys.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13406

  - id: crio_may_keep_running_the_old_version
    releases: [">=2.18.0"]
    defect:
      - file: roles/container-engine/cri-o/tasks/main.yaml
        has: 'notify: [Rr]estart crio'
        lacks: flush_handlers
    operations: [upgrade]
    tags: [container-engine, crio]
    when:
      - variables.container_manager == 'crio'
      - minors_between(now.crio, planned.kubernetes) > `0`
    severity: info
    message: CRI-O's role leaves its restart to a later one. Nodes are reported to run the old CRI-O after an upgrade.
    fix: Afterwards, restart crio on each node for which `kubectl get nodes -o wide` shows the old version.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13416

  - id: kata_shim_loses_crios_socket
    releases: [">=2.18.0"]
    defect:
      - file: roles/container-engine/kata-containers/templates/containerd-shim-kata-v2.j2
        has: '^KATA_CONF_FILE='
    operations: [cluster, upgrade, scale]
    tags: [container-engine, kata-containers]
    when:
      - is_on(variables.kata_containers_enabled) && variables.container_manager == 'crio'
    defaults: {kata_containers_enabled: false}
    severity: info
    message: >-
      Kata's shim is started by a script without `exec`. Under CRI-O, its pods are reported to fail with "socket
      operation on non-socket".
    fix: If they do, put `exec env` before the command in /usr/local/bin/containerd-shim-kata-qemu-v2.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13421

  - id: kubelet_conf_indented_wrongly
    releases: [">=2.18.0"]
    defect:
      - file: roles/kubernetes/kubeadm/tasks/main.yml
        has: 'line: ''    server: '
    operations: [upgrade]
    tags: [kubeadm]
    when:
      - version_in(planned.kubernetes, '>=1.35')
      - length(groups.k8s_cluster) > length(groups.kube_control_plane)
    severity: info
    on_request: true
    message: >-
      The run writes `server:` into each worker's kubelet.conf with four spaces before it. If the file is indented
      otherwise, as is reported after upgrades to 1.35, the kubelet finds no server and does not start.
    fix: If it does not, indent that line like the certificate-authority line beside it.
    source: https://github.com/kubernetes-sigs/kubespray/pull/13284
