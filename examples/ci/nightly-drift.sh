#!/bin/sh
# Fails if the cluster differs from the inventory, or if the preflight would stop the next run. It changes nothing.
# Either way it saves the snapshot that merge requests are planned against.
exec ansible-playbook "$@" belay.k8s.plan \
  -e belay_save_snapshot=snapshot/cluster.json \
  -e belay_report_dir=report \
  -e belay_plan_fail_on_changes=true \
  -e belay_plan_fail_on_findings=true
