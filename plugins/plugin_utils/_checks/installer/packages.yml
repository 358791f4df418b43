---
# Model-labelled: package names that a distribution does not have, as the conditions in Kubespray's own lists show.
covers: {Kubespray: ["2.18", "2.31"]}

# By the ID in os-release, or an entry of its ID_LIKE.
families: {debian: deb, ubuntu: deb, rhel: rpm, centos: rpm, fedora: rpm, openEuler: rpm, kylin: rpm, suse: rpm}
# By family: the names that only the other family uses, each with its own name for that package.
foreign:
  deb:
    conntrack-tools: conntrack
    container-selinux: null
    device-mapper-libs: null
    iputils: iputils-ping
    libseccomp: libseccomp2
    libselinux-python: python3-selinux
    nfs-utils: nfs-common
    python3-libselinux: python3-selinux
  rpm:
    apt-transport-https: null
    iputils-ping: iputils
    nfs-common: nfs-utils
    python-apt: null
    python3-apt: null
    software-properties-common: null
# By name and ID: the first major version without it. `instead` is its successor.
dropped:
  aufs-tools: {since: {debian: 11, ubuntu: 22}}
  libselinux-python: {since: &el8 {almalinux: 8, centos: 8, ol: 8, rhel: 8, rocky: 8}, instead: python3-libselinux}
  ntp: {since: *el8, instead: chrony}
  python-apt: {since: {debian: 11, ubuntu: 22}, instead: python3-apt}
  python-minimal: {since: {debian: 11, ubuntu: 22}, instead: python3-minimal}
  software-properties-common: {since: {debian: 13}}
