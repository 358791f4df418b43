---
# For a repository with inventory/, ci/ and a Kubespray checkout in kubespray/.
# The jobs' image needs Kubespray's requirements and this collection. Only the nightly job needs SSH to the hosts.
variables:
  ANSIBLE_CONFIG: kubespray/ansible.cfg

.report:
  artifacts:
    when: always
    paths: [report/]
    reports:
      junit: report/report.xml

nightly-drift:
  extends: .report
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - ci/nightly-drift.sh -i inventory/hosts.ini -b -e belay_kubespray_dir=kubespray
  # The runners must share this cache between protected and other branches.
  cache:
    key: cluster-snapshot
    paths: [snapshot/]
    policy: push
    when: always

merge-request:
  extends: .report
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - ci/merge-request.sh -i inventory/hosts.ini -e belay_kubespray_dir=kubespray
  cache:
    key: cluster-snapshot
    paths: [snapshot/]
    policy: pull
