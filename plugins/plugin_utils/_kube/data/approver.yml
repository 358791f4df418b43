---
# The versions of kubelet-csr-approver whose rules approver.py follows, and whose chart chart.py does.
# A test compares both with the tags.
covers: {kubelet-csr-approver: [0.2.8, 1.2.14]}
