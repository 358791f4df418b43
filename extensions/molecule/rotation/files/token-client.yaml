---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: scenario}
  - apiVersion: v1
    kind: ServiceAccount
    metadata: {name: client, namespace: scenario}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: client, namespace: scenario}
    rules:
      - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: client, namespace: scenario}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: client}
    subjects:
      - {kind: ServiceAccount, name: client, namespace: scenario}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: client, namespace: scenario}
    spec:
      maxUnavailable: 1
      selector: {matchLabels: {app: client}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: client, namespace: scenario}
    spec:
      replicas: 2
      selector: {matchLabels: {app: client}}
      template:
        metadata: {labels: {app: client}}
        spec:
          serviceAccountName: client
          # The lab has no image with Python, so the pod borrows its host's.
          containers:
            - name: client
              image: registry.k8s.io/pause:3.10.1
              command: [/usr/bin/python3, /clients/api_client.py, /clients, pod]
              securityContext: {runAsUser: 0}
              volumeMounts:
                - {name: usr, mountPath: /usr, readOnly: true}
                - {name: lib64, mountPath: /lib64, readOnly: true}
                - {name: lib, mountPath: /lib, readOnly: true}
                - {name: clients, mountPath: /clients}
          volumes:
            - {name: usr, hostPath: {path: /usr}}
            - {name: lib64, hostPath: {path: /lib64}}
            - {name: lib, hostPath: {path: /lib}}
            - {name: clients, hostPath: {path: /var/lib/rotation-clients}}
