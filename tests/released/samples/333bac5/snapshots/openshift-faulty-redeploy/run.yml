---
arguments:
- belay.k8s.preflight
extra_vars:
  belay_operation: redeploy_certificates
  belay_openshift_ansible_version: 3.10.41
inventory:
  all:
    children:
      OSEv3:
        children:
          masters:
            hosts:
              127.234.121.11: {}
          etcd:
            hosts:
              127.234.121.11: {}
          nodes:
            hosts:
              127.234.121.11:
                openshift_hostname: master.example.com
              127.234.121.21:
                openshift_hostname: node.example.com
    vars:
      deployment_type: origin
