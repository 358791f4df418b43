---
all:
  vars:
    scenario_installer: kubeadm
    kubeadm_version: "{{ scenario_new_version }}"
    # The lab's image lacks /etc/protocols. With nftables, a kube-proxy that restarts would then delete its own entries.
    kubeadm_proxy_mode: iptables

    scenario_clients: /var/lib/rotation-clients
    scenario_ask: python3 {{ scenario_clients }}/api_client.py {{ scenario_clients }}
    scenario_servers: "{{ groups['kube_control_plane'] | map('extract', hostvars, 'scenario_address') | list }}"
    scenario_address: "{{ ip | default(ansible_host) }}"
    # The new endpoint is one balancer on the worker, under a name that no certificate has.
    scenario_endpoint_name: api.scenario.test
    scenario_endpoint_port: 9443
    scenario_endpoint_address: "{{ hostvars[groups['kube_node'] | first].scenario_address }}"
    scenario_done_mark: "{{ scenario_folder }}/converged"
    scenario_is_first_run: "{{ scenario_done_mark is not exists }}"

    belay_installer: kubeadm
    belay_rotate: [service_account, front_proxy_ca, etcd_ca, cluster_ca]
    belay_rotate_label: scenario
    belay_rotate_kubeconfig: "{{ scenario_folder }}/rotated-admin.conf"
    belay_endpoint: "{{ scenario_endpoint_name }}:{{ scenario_endpoint_port }}"
