#!/bin/sh
# Plans a merge request against last night's snapshot, and fails if the preflight would. It contacts no host.
# Give it the installer's arguments, such as -i and -e belay_kubespray_dir=kubespray.
exec ansible-playbook "$@" belay.k8s.plan \
  -e belay_from_snapshot=snapshot/cluster.json \
  -e belay_report_dir=report \
  -e belay_plan_fail_on_findings=true
