---
arguments:
- belay.k8s.verify
extra_vars: {}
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
