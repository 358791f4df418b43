---
argument_specs:
  main:
    short_description: Stop an installer's run that would fail or lose data
    description:
      - Compares what the coming run will do with what is on the hosts and in etcd, and fails with the cause and the fix.
      - Changes nothing. Reads every control-plane host, also outside C(--limit), and judges once under C(serial).
    options:
      belay_operation:
        description: The installer's run. By default from its playbook on the command line, else V(cluster).
        type: str
        choices: [cluster, upgrade, scale, remove_node, recover, reset, redeploy_certificates, redeploy_ca]
      belay_kube_version:
        description: On kubeadm, the version that an upgrade goes to. Without it, the preflight assumes the next minor, and verify compares no versions.
        type: raw
      belay_checks:
        description: Ids of the checks to run, with globs.
        type: list
        elements: str
        default: ["*"]
      belay_waivers:
        description: Findings and unknowns that do not stop the run.
        type: list
        elements: dict
        default: []
        options:
          id:
            description: A check's id, with globs.
            type: str
            required: true
          subject:
            description: One or more subjects, such as hosts, with globs. By default all.
            type: raw
          reason:
            description: Why it is accepted. The report shows it.
            type: str
            required: true
          expires:
            description: The last day on which it counts, such as V(2030-01-31).
            type: raw
      belay_waivers_file:
        description:
          - The file on the controller that C(belay.k8s.waive) writes. Each of its waivers covers one finding.
          - By default C(.belay-waivers.NAME.yml) beside the inventory's file C(NAME.ini) or C(NAME.yml).
        type: path
        version_added: 0.2.0
      belay_fail_on:
        description: What stops the run. With V(warning), so does every unknown.
        type: str
        choices: [error, warning, never]
        default: error
      belay_report_dir:
        description: A folder on the controller for C(report.json), C(report.xml) and C(report.html). By default nothing is written.
        type: path
      belay_save_snapshot:
        description: A file on the controller that gets what was observed, without secrets.
        type: path
      belay_from_snapshot:
        description: A saved snapshot to judge in place of the cluster. No host is contacted.
        type: path
      belay_site_rules:
        description: Your own checks, in the family C(site).
        type: list
        elements: dict
        default: []
        options:
          id:
            description: Its name, such as V(site.three_members).
            type: str
            required: true
          expression:
            description: JMESPath over the snapshot's facts. Whatever it finds is a finding.
            type: str
            required: true
          severity:
            description: Of its findings.
            type: str
            choices: [error, warning, info]
            default: error
          message:
            description: What is wrong.
            type: str
            required: true
          fix:
            description: What to do. Lines that start with a space are for pasting.
            type: str
            required: true
          stages:
            description: When it runs.
            type: list
            elements: str
            choices: [preflight, verify]
            default: [preflight, verify]
          variables:
            description: Kubespray's variables that the expression reads, under C(variables).
            type: list
            elements: str
      belay_installer:
        description: By default V(openshift3) with the group C(OSEv3), V(kubespray) with its control-plane group, else V(kubeadm).
        type: str
        choices: [kubespray, kubeadm, openshift3]
      belay_control_plane_group:
        description:
          - On kubeadm, the group of the control-plane hosts.
          - By default the first of C(kube_control_plane), C(control_plane), C(controlplane), C(control_planes), C(masters) and C(master).
        type: str
      belay_lost_hosts:
        description: Hosts that are gone for good. They are not contacted, and count as dead. In a preflight, so do nodes being removed that do not answer.
        type: list
        elements: str
        default: []
      belay_kubespray_dir:
        description: The checkout whose defaults are read. By default found from the command line, the working folder or the installed collection.
        type: path
      belay_playbook:
        description:
          - The playbook to rehearse, such as your own wrapper around Kubespray's. It also tells the operation.
          - By default those on the command line, or else Kubespray's playbook for O(belay_operation).
        type: str
        version_added: 0.2.0
      belay_kubespray_version:
        description: The release, such as V(2.24.0), where there is no checkout. The bundled release data is used.
        type: raw
      belay_openshift_ansible_version:
        description: The patch release of openshift-ansible, such as V(3.11.306). Without it, the worst is assumed of its plays.
        type: raw
      belay_certificate_warning_days:
        description: A certificate that expires within so many days gives a warning.
        type: float
        default: 30
      belay_probe:
        description: Whether to try the paths between the hosts, and the sources that the run will fetch from.
        type: bool
        default: true
        version_added: 0.2.0
      belay_advisory_dirs:
        description: Folders on the controller with advisories of your own.
        type: list
        elements: path
        default: []
        version_added: 0.2.0
      belay_allowed_lookups:
        description: More lookups that may run while Kubespray's variables are resolved. C(password) never does.
        type: list
        elements: str
        default: []
      belay_timeout:
        description: Seconds that any one wait may take. By default, what fits the wait.
        type: float
      belay_root:
        description: For each host, a prefix for every path, those inside manifests and kubeconfigs too.
        type: str
        default: /
      belay_kubeconfig:
        description: For each host, the kubeconfig, without the prefix. By default the installer's C(admin.conf).
        type: str
      belay_kubectl:
        description: For each host, kubectl, without the prefix. By default the installer's.
        type: str
