---
# Facts about the order of Kubespray's steps. Each maps the tag where a value first holds to that value.
# A test compares them with the tags.
covers: {Kubespray: [2.18.0, 2.31.0]}

cluster:
  2.18.0: [control-plane, join, label, network, cloud, network-apps, apps]
  2.22.0: [control-plane, join, label, network, approver, cloud, network-apps, apps]
  2.25.0: [control-plane, join, label, taint, network, approver, cloud, network-apps, apps]
  2.28.0: [control-plane, join, label, taint, network, cloud, network-apps, apps]
  2.29.0: [control-plane, join, label, taint, network, cloud, apps]
scale:
  2.18.0: [join, label, network]
  2.25.0: [join, label, taint, network]
# The play that takes one control-plane host at a time. Its tag csi-driver selects nothing: all the apps run.
upgrade_each:
  2.18.0: [drain, control-plane, label, csi-driver, uncordon]
  2.23.0: [drain, approver, control-plane, label, csi-driver, uncordon]
  2.25.0: [drain, approver, control-plane, label, taint, csi-driver, uncordon]
# The workers are drained and given back between these, with no wait for a pod.
upgrade_rest:
  2.18.0: [cloud, network, network-apps, join, label, apps]
  2.22.0: [cloud, network, network-apps, approver, join, label, apps]
  2.23.0: [cloud, network, network-apps, join, label, apps]
  2.25.0: [cloud, network, network-apps, join, label, taint, apps]
  2.29.0: [cloud, network, join, label, taint, apps]
apps:
  2.18.0: [dns, metallb]
  2.28.0: [dns, approver, metallb]

# Network plugins whose pods come with network-apps, and not with network.
late_plugins:
  2.18.0: [canal, flannel, kube-ovn, kube-router, weave]
  2.22.0: [flannel, kube-ovn, kube-router, weave]
  2.29.0: []
cloud_controllers:
  2.18.0: [openstack, vsphere]
  2.19.0: [hcloud, openstack, vsphere]
  2.23.0: [hcloud, huaweicloud, openstack, vsphere]
  2.27.0: [hcloud, huaweicloud, oci, openstack, vsphere]
openstack_dns_policy: {2.18.0: "", 2.24.0: ClusterFirstWithHostNet, 2.25.0: ""}
control_plane_taints:
  2.18.0: [master]
  2.21.0: [master, control-plane]
  2.23.1: [control-plane]
approver_chart: {2.18.0: "", 2.22.0: 0.2.8, 2.25.0: 1.1.0}
approver_waits_with_cni: {2.18.0: true, 2.27.0: false}
metallb_waits: {2.18.0: false, 2.22.1: true}
control_plane_waits_for_ready: {2.18.0: false, 2.30.0: true}
