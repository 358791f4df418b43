---
breaking_changes:
  - >-
    With a Kubespray checkout, the preflight rehearses the run, and stops one whose tasks would fail or whose files a
    program would refuse. That takes some seconds more, and asks the hosts about the files that those tasks look at.
    Findings on ``reset.yml`` are warnings.
  - >-
    The preflight reads every host of the run, new ones too, and stops for one that is not fit. It also probes the
    paths between hosts and the sources of downloads, unless ``belay_probe`` is false.
  - >-
    A known defect of the installer's release stops a run that would meet it.
  - >-
    Verify also judges units, processes, leases and tokens. With a checkout it rehearses the run, to compare every
    setting.
  - >-
    A count of etcd that disagrees with the API, and a version past the bundled data, are unknown.
  - >-
    Hosts with traces of a cluster are no first install. New hosts need no Python.
  - >-
    Snapshots are saved in format 2, which 0.1.0 cannot read. Format 1 is still read, and what it lacks is unknown.
  - >-
    Static pods and the kubelet's configuration travel whole to the controller, in the module's hidden reply. Only
    what the checks need is kept.
major_changes:
  - >-
    The playbook ``belay.k8s.plan`` shows the files, flags, versions, restarts and drains of a run before it starts.
    ``belay_plan_fail_on_changes`` makes it a drift check.
  - >-
    The ``installer.*`` checks name the variable that would make one of Kubespray's tasks fail. ``belay_playbook``
    names the playbook that they judge.
  - >-
    The ``config.*`` checks find values that the kubelet, kubeadm, the control plane, etcd or containerd would refuse.
    With a checkout, ``upgrade.setting_stranded`` compares every flag and rendered file.
  - >-
    The ``host.*`` checks tell whether machines, firewalls and mirrors are fit for the run.
  - >-
    The ``advisory.*`` checks know each release's defects, and ``belay_advisory_dirs`` takes your own. A plan of an
    upgrade lists those that it meets and leaves behind.
minor_changes:
  - >-
    Verify quotes the line of a log that gives the cause, and starts a pod on each node with ``belay_verify_canary``.
  - >-
    Site rules have the functions ``is_on``, ``version_in``, ``matches``, ``overlaps`` and ``minors_between``.
  - >-
    New checks are ``encryption.flag_repeated``, ``encryption.resource_unknown``, ``encryption.retired_key``,
    ``upgrade.flag_repeated``, ``upgrade.no_cluster`` and ``upgrade.node_unlisted``.
  - >-
    Each check has a heading in the manual, with what it means, when it is an error, and the fix. Every finding points
    to it, and ``report.json`` has the link under the new key ``docs``.
  - >-
    The manual has pages by task, and a glossary. Snapshots have a JSON Schema.
bugfixes:
  - >-
    ``upgrade.fixed_setting`` reads ``/etc/etcd.env`` as systemd does, so a quoted ``ETCD_DATA_DIR`` is no false alarm.
  - >-
    Reading etcd costs it little memory, whatever the size of the values.
  - >-
    A crash costs only the checks that need that code.
  - >-
    Secrets in flags, arguments and URLs are hidden by one rule, in reports, messages and snapshots.
