---
ancestor: null
releases:
  0.1.0:
    changes:
      major_changes:
        - Reports as JSON, JUnit XML and an HTML page, and snapshots that can be judged
          with no cluster.
        - The ``encryption.*`` checks, and the module ``encryption_config_info``.
        - The ``hardening.*`` and ``upgrade.*`` checks, and ``site.*`` rules of your
          own.
        - The ``ordering.*`` and ``csr.*`` checks, the modules ``taint_order_check``
          and ``csr_approver_wait``, and the playbook ``approve_serving_certs``.
        - The ``preflight`` and ``verify`` playbooks and roles, for Kubespray, kubeadm
          and openshift-ansible 3.10 and 3.11, with waivers.
        - The ``trust.*`` checks, the module ``trust_info``, and the playbook ``repair_trust``.
        - The ``webhooks.*`` checks, the module ``webhook_check``, and the playbooks
          ``open_webhook_window`` and ``close_webhook_window``.
        - The playbook ``migrate_encryption``, its role ``encryption_migrate``, and
          the module ``storage_rewrite``.
      release_summary: The first release.
    fragments:
      - 0.1.0.yml
    release_date: '2026-12-25'
  0.2.0:
    changes:
      breaking_changes:
        - A count of etcd that disagrees with the API, and a version past the bundled
          data, are unknown.
        - A known defect of the installer's release stops a run that would meet it.
        - A migration waits 40 s between any two restarts, for load balancers. ``belay_balancer_delay``
          changes that. It refuses a retired key, a resource name that matches nothing,
          and a member that has lost its static pod.
        - A rewrite compacts etcd on its way, and stops before etcd is full. ``belay_etcd_quota``
          is for members that hide theirs.
        - Hosts with traces of a cluster are no first install. New hosts need no Python.
        - Snapshots are saved in format 2, which 0.1.0 cannot read. Format 1 is still
          read, and what it lacks is unknown.
        - Static pods and the kubelet's configuration travel whole to the controller,
          in the module's hidden reply. Only what the checks need is kept.
        - The preflight reads every host of the run, new ones too, and stops for one
          that is not fit. It also probes the paths between hosts and the sources
          of downloads, unless ``belay_probe`` is false.
        - The text report starts with its verdict, where it used to end with it. Information
          and waived findings take a line or two, unless you run with ``-v``. The
          JSON, JUnit and HTML reports still have every finding in full.
        - Under a callback that programs read, text goes to standard error, and the
          task's result has the ``report``.
        - Verify also judges units, processes, leases and tokens. With a checkout
          it rehearses the run, to compare every setting.
        - With a Kubespray checkout, the preflight rehearses the run, and stops one
          whose tasks would fail or whose files a program would refuse. That takes
          some seconds more, and asks the hosts about the files that those tasks look
          at. Findings on ``reset.yml`` are warnings.
      bugfixes:
        - A comment after a value in a host's ``os-release``, or after a semicolon
          in its ``resolv.conf``, is no longer read as a part of the value.
        - A crash costs only the checks that need that code.
        - Reading etcd costs it little memory, whatever the size of the values.
        - Secrets in flags, arguments and URLs are hidden by one rule, in reports,
          messages and snapshots.
        - '``upgrade.fixed_setting`` reads ``/etc/etcd.env`` as systemd does, so a
          quoted ``ETCD_DATA_DIR`` is no false alarm.'
        - advisories - a ``belay_kube_version`` that names only a minor is no longer
          taken for its first patch.
        - advisories - a release of openshift-ansible 3.11 is no longer offered as
          the way out of a defect of 3.10.
        - preflight - a dead member of etcd is an error when a control-plane host
          joins with kubeadm and ``belay_operation=scale``.
        - preflight - a host's default address is the one that Ansible finds, also
          with several addresses on an interface, a route's ``src``, or policy routing.
        - preflight - the text ``false`` in ``kubeadm_upgrade_auto_cert_renewal``,
          as ``-e`` and INI files give it, is not taken to renew certificates.
        - preflight, verify - a ``resolvConf`` of ``/dev/null``, or an ``/etc/hosts``
          above 1 MiB, no longer makes a host's checks unknown.
        - preflight, verify - all lists that are given twice add up, such as ``--authorization-mode``
          and ``--requestheader-allowed-names``, and the kubelet's ``--feature-gates``
          from several files.
        - preflight, verify - read the flags of a static pod that a shell starts with
          options such as ``-ec``, and the subfolders of the kubelet's ``--config-dir``.
        - preflight, verify - the probes of webhooks and registries read ``NO_PROXY``
          as Go does, with ranges, ports and leading dots.
        - preflight, verify - under kubeadm, the ``csr`` checks leave out a lost host
          whose Node has another name than the host.
      major_changes:
        - The ``advisory.*`` checks know each release's defects, and ``belay_advisory_dirs``
          takes your own. A plan of an upgrade lists those that it meets and leaves
          behind.
        - The ``config.*`` checks find values that the kubelet, kubeadm, the control
          plane, etcd or containerd would refuse. With a checkout, ``upgrade.setting_stranded``
          compares every flag and rendered file.
        - The ``host.*`` checks tell whether machines, firewalls and mirrors are fit
          for the run.
        - The ``installer.*`` checks name the variable that would make one of Kubespray's
          tasks fail. ``belay_playbook`` names the playbook that they judge.
        - The playbook ``belay.k8s.move_endpoint`` moves a Kubespray or kubeadm cluster
          to a new address, name or load balancer for its API, without restarting
          an API server. With it, the first control-plane host can be replaced, also
          when it is dead.
        - The playbook ``belay.k8s.plan`` shows the files, flags, versions, restarts
          and drains of a run before it starts. ``belay_plan_fail_on_changes`` makes
          it a drift check.
        - The playbook ``belay.k8s.waive`` turns today's findings into waivers with
          a reason and an expiry, so that only new ones stop a run. It never waives
          a finding that can mean lost data.
        - The playbook ``renew_certificates`` renews the certificates that end soon,
          etcd's and the kubelets' included, and revives a cluster whose certificates
          have expired.
        - The playbook ``rotate_credentials`` replaces the cluster's CAs and its service-account
          key in two phases, and proves that every server refuses the old ones. It
          refuses a finished rotation's label for a credential that was no part of
          that rotation.
        - backup - the new playbook and role keep one set of etcd's snapshots, the
          certificates, the encryption keys and the static pods, prove it in a scratch
          etcd, and can fetch it encrypted.
        - migrate_encryption - moves to KMS v2 from plaintext, a local key, KMS v1
          or another plugin, and back, with ``belay_encryption_provider=kms`` and
          ``belay_encryption_kms``. After a new key in the KMS it rewrites without
          a restart, and says that the old key may go and which backups still need
          it.
        - restore - the new playbook and role restore a cluster from such a set, from
          a migration's backup or from a plain snapshot, without a quorum or the API,
          and onto replaced hosts.
      minor_changes:
        - 'A file of your own advisories may state ``format: 1``. One with another
          format is refused.'
        - A report lists the things to do, and shows a fix or an unreachable host
          once. A guard that takes more than 10 s says which hosts it is waiting for.
        - A snapshot records what it looked for. A kernel option, folder, port or
          address that it did not look at is unknown when it is judged, and neither
          missing nor sound.
        - An encryption migration may run while a rotation rests, also the one that
          follows a restore.
        - Each check has a heading in the manual, with what it means, when it is an
          error, and the fix. Every finding points to it, and ``report.json`` has
          the link under the new key ``docs``.
        - New checks are ``encryption.flag_repeated``, ``encryption.resource_unknown``,
          ``encryption.retired_key``, ``upgrade.flag_repeated``, ``upgrade.no_cluster``
          and ``upgrade.node_unlisted``.
        - Reports name the cluster, the inventory, and the present and target version.
        - Site rules have the functions ``is_on``, ``version_in``, ``matches``, ``overlaps``
          and ``minors_between``.
        - The check ``trust.change_unfinished`` stops the installer while a renewal,
          a rotation, a move of the endpoint or a restore is unfinished.
        - The check ``upgrade.endpoint_leaves`` stops the removal of a control-plane
          host at whose address the cluster calls its API. ``upgrade.endpoint_change``
          warns when the inventory has another endpoint than ``cluster-info``.
        - The manual has pages by task, and a glossary. Snapshots have a JSON Schema.
        - The migration finds a missing key in its own backups, and reads the data
          with it.
        - The role ``belay.k8s.publish`` gives the reports and the plan to ``set_stats``,
          for AWX and ansible-runner.
        - Verify quotes the line of a log that gives the cause, and starts a pod on
          each node with ``belay_verify_canary``.
        - '``belay_plan_fail_on_findings`` makes a plan fail where the preflight would.
          The examples have a job for merge requests and a nightly drift check.'
        - advisories - a condition can ask for a file on a host, and an advisory can
          be about a reset.
        - advisories - defects of Kubespray of which only a part of the condition
          can be seen are notes or warnings that say when they bite.
        - advisories - find an openshift-ansible inventory with a master that is no
          node, a missing or unknown node group, or two network plugins.
        - advisories - more known defects of openshift-ansible 3.10 and 3.11, of version
          steps of Kubernetes and etcd, and of Kubespray where no release has the
          fix yet, such as the experimental Gateway API and Cilium with IPsec.
        - advisory.pinned_component - knows what Cilium 1.13 to 1.20, Kube-OVN, MetalLB
          and Node Feature Discovery support.
        - config checks - a ``--node-ip`` that is no address and a relative ``podLogsDir``
          are no longer errors, since the kubelet starts with them. Neither is a file
          that a kubeadm patch may mount, which is unknown.
        - config checks - a file that only the real run can render is listed as not
          predicted, and no longer makes its check unknown.
        - config checks - judge PodSecurity's file, a file's ``apiVersion`` for the
          target version, and a file that lacks the document which its program looks
          for. ``config.file_missing`` also follows the paths within such files.
        - config checks - the formats, choices and ranges of single values are now
          read from the real programs.
        - config.fixed_setting - looks for whatever keeps the old address, range or
          path of any setting that changes, also in the files of containerd, CRI-O
          and Docker. It is unknown where a host's present file cannot be compared.
        - encryption_config_info - returns ``kms_plugins``, and counts values under
          KMS v2 by ``key_id``. Such values are now ``readable`` only if the host's
          plugin opens them.
        - plan - ``belay_plan_fail_on_changes`` also fails where a program's file
          could not be read or rendered, or a part of the plan could not be made.
        - preflight - ``host.privilege`` finds a host on which Ansible is not root,
          and ``installer.program_missing`` a system program that a task needs. ``host.address``
          finds an etcd that is called where it does not listen, and ``host.prerequisite``
          a containerd that has failed to load its CRI, or an interface that NetworkManager
          does not manage.
        - preflight - ``installer.controller`` finds tasks that the controller's user
          cannot carry out, ``installer.package_missing`` finds packages that a distribution
          lacks, and ``installer.variable_unseen`` finds a setting that the host which
          judges a ``run_once`` task does not have.
        - preflight - ``installer.delegate_dead`` finds a task that is delegated to
          a dead host, and ``installer.package_conflict`` an installed RPM that excludes
          one of the run's packages.
        - preflight - ``installer.file_missing`` and ``installer.unit_missing`` find
          a file or a unit that a task needs and its host lacks, ``installer.package_missing``
          finds a package task that cannot work under OSTree, and ``config.name_lost``
          finds names that an API server's certificate loses when the run issues it
          again.
        - preflight - ``upgrade.node_identity`` finds a kubelet's certificate that
          names no Node, and ``upgrade.kubelet_installed`` finds a kubelet on disk
          that is ahead of the control plane.
        - preflight - probes the paths between a joining host and up to seven workers
          outside ``--limit``.
        - preflight - probes the yum repositories that a run writes with ``ini_file``,
          and under kubeadm the image that a new host's containerd needs for sandboxes.
        - preflight - report the state of a cluster over which ``kubeadm upgrade``
          or ``kubeadm join`` fails, also under Kubespray, with the checks ``upgrade.kubeadm_config``,
          ``upgrade.kubeadm_node``, ``upgrade.kubeadm_pods``, ``upgrade.manifest_repeated``,
          ``upgrade.edit_reverted``, ``upgrade.join_refused`` and ``upgrade.endpoint_missing``.
        - preflight - the host checks know zram and swap units, IPv6 forwarding, the
          kubelet's flags for eviction and reservations, and the settings and the
          folder of images that containerd really uses.
        - preflight - the new check ``upgrade.recovery_cannot_restore`` stops Kubespray's
          ``recover-control-plane.yml`` where it would delete etcd's data and then
          call a command that etcd 3.6 lacks.
        - preflight - under kubeadm, probes the images of a join and of an upgrade
          at the ``imageRepository`` of ``kubeadm-config``.
        - preflight - under kubeadm, probes the ports of the network plugin that runs,
          for Calico, Cilium, Flannel, Canal, Antrea, kube-router, Kube-OVN, OVN-Kubernetes
          and Weave.
        - preflight - warns of a node whose only name server is the cluster's DNS,
          of containerd's runtimes in a table that it does not read, and of a minor
          of Kubernetes for which Kubespray only has the checksums.
        - preflight, verify - the checks ``encryption.kms_plugin``, ``encryption.kms_key_lost``,
          ``encryption.kms_not_mounted`` and ``encryption.kms_old_key`` call the KMS
          plugin of each member and of each joining host.
        - preflight, verify - the report says which sources were not probed, and which
          settings were not compared.
        - upgrade.etcd_flag_removed - new check for settings that etcd 3.6 has removed,
          such as ``--enable-v2``.
        - upgrade.setting_stranded - with a checkout, it is unknown where a host's
          present file cannot be compared.
        - upgrade.static_pod_refused - new check for static pods that refer to objects
          of the API, which the kubelet refuses from 1.34.
        - verify - reads logs, tokens, Secrets and kubelets once, however long the
          cluster takes to settle.
        - verify - tells a CNI configuration that containerd has not loaded from one
          that is missing.
        - verify - under kubeadm, reports flags of ``kubeadm-config`` that a static
          pod lacks.
        - verify - watches units and static pods that have only just started, and
          reports loops of system workloads' pods, containers that their liveness
          probe kills, a leader's or a node's lease that is missing, and programs
          without a unit.
        - webhooks.policy_denies - also warns of a policy with custom parameters that
          covers the Job of kubeadm's health check.
      release_summary: The guard now rehearses your own Kubespray checkout, shows
        a plan, and checks hosts, configuration and known defects. New playbooks renew
        certificates, rotate CAs, move the API endpoint, back up and restore, and
        the migration reaches KMS v2. Playbooks, variables and stored files of 0.1.0
        keep working, but the new checks can stop a run that 0.1.0 let through. On
        an existing cluster, start with ``belay.k8s.plan`` and ``belay.k8s.waive``.
    fragments:
      - 0.2.0.yml
      - advisories.yml
      - backup.yml
      - certificates.yml
      - configuration.yml
      - dead-hosts-and-packages.yml
      - formats.yml
      - guard.yml
      - host-readers.yml
      - kms.yml
      - kubeadm.yml
      - migration.yml
      - move-endpoint.yml
      - reports-and-pipelines.yml
      - reports.yml
      - snapshot-gaps.yml
      - verify.yml
    modules:
      - description: Renew the certificates that end soon (internal)
        name: certificate_renewal
        namespace: ''
      - description: Back up etcd, the keys and the control plane's files, and prove
          the backup (internal)
        name: cluster_backup
        namespace: ''
      - description: Restore a cluster from a backup (internal)
        name: cluster_restore
        namespace: ''
      - description: Rotate CAs and the key that signs tokens (internal)
        name: credential_rotation
        namespace: ''
      - description: Return the reports and the plan of this run so far (internal)
        name: documents
        namespace: ''
      - description: Move the cluster to another endpoint of the API (internal)
        name: endpoint_move
        namespace: ''
    objects:
      role:
        - description: Back up etcd, the keys and the control plane's files, and prove
            the backup
          name: backup
          namespace: null
        - description: Renew the certificates that end soon
          name: certificates_renew
          namespace: null
        - description: Rotate CAs and the key that signs tokens
          name: credentials_rotate
          namespace: null
        - description: Move the cluster to another endpoint of the API
          name: endpoint_move
          namespace: null
        - description: Show what an installer's run will change
          name: plan
          namespace: null
        - description: Hand the reports and the plan to AWX or ansible\-runner
          name: publish
          namespace: null
        - description: Restore a cluster from a backup
          name: restore
          namespace: null
        - description: Accept today's findings for a while, so that only new ones
            stop a run
          name: waive
          namespace: null
    release_date: '2026-12-31'
