---
format: 1
advisories:
  - id: site_every_field
    installer: kubespray
    releases: [">=2.29.0 <2.31.0"]
    defect:
      - {file: roles/etcd/tasks/*.yml, has: "^- name: Old", lacks: mended}
      - {file: [roles/etcd/tasks/new.yml], absent: true}
    operations: [cluster, upgrade]
    tags: [etcd]
    each_host: kube_node
    when:
      - is_on(variables.risky)
    error_when:
      - version_in(operation.release, '>=2.30')
    defaults: {risky: false}
    severity: error
    message: It breaks.
    fix: Turn it off.
    set: {risky: false}
    fixed: false
    on_request: false
    source: https://example.test/1
