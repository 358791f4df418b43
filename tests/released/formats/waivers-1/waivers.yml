# Written by belay.k8s.waive. Delete an entry to have its finding count again.
---
format: 1
waivers:
- id: host.path_closed
  subjects:
  - w1
  severity: error
  message: A port is closed.
  evidence:
  - 10250/tcp from cp1
  - 179/tcp from cp1
  reason: CHG-7
  expires: '2030-01-31'
