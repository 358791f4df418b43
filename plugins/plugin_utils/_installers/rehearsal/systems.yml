---
covers: {ansible-core: ["2.15", "2.22"]}
# By the ID of /etc/os-release: what Ansible calls a distribution. The facts of any other system are unknown.
# `package_managers` are by the major version from which they hold. An empty one depends on Ansible's release.
almalinux: {name: AlmaLinux, package_managers: {8: dnf}}
amzn: {name: Amazon, package_managers: {2: "", 2023: dnf}}
centos: {name: CentOS, package_managers: {8: dnf}}
debian: {name: Debian, package_managers: {0: apt}}
fedora: {name: Fedora, package_managers: {23: dnf, 39: ""}}
flatcar: {name: Flatcar}
ol: {name: OracleLinux, package_managers: {8: dnf}}
openEuler: {name: openEuler}
opensuse-leap: {name: openSUSE Leap, package_managers: {0: zypper}}
opensuse-tumbleweed: {name: openSUSE Tumbleweed, package_managers: {0: zypper}}
rhel: {name: RedHat, package_managers: {8: dnf}}
rocky: {name: Rocky, package_managers: {8: dnf}}
ubuntu: {name: Ubuntu, package_managers: {0: apt}}
# Some editions have /etc/redhat-release, whose first word Ansible takes instead.
uos: {name: Uos, unless_redhat_release: true}
