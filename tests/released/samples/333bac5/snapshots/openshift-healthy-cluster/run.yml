---
arguments:
- belay.k8s.preflight
extra_vars:
  belay_operation: cluster
  openshift_encryption_config: '{''kind'': ''EncryptionConfig'', ''apiVersion'': ''v1'',
    ''resources'': [{''resources'': [''secrets''], ''providers'': [{''aescbc'': {''keys'':
    [{''name'': ''key1'', ''secret'': ''YUFhQTExMTFiQmJCMjIyMmNDY0MzMzMzZERkRDQ0NDQ=''}]}},
    {''identity'': {}}]}]}'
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
