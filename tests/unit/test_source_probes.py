"""The probes of files, images and packages: from a rehearsal's calls to findings, against servers on loopback."""

import contextlib
import fnmatch
import hashlib
import json
import os
import socket
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.module_utils._reads import head_requests, package_sources, planned_files, registries, sources
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._installers.kubespray.run import KubesprayRun
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.rehearsal import Action, ModuleCall, Rehearsal, Verb, WrittenText
from plugins.plugin_utils._observe.probes import probe_network
from plugins.plugin_utils._transport.fleet import Fleet
from tests.fake.ansible import first_install
from tests.fake.result import Result
from tests.lab.mirror import Mirror, basic

CHECKS = select(["host.*_unavailable"], "preflight")
CHECKSUM = "sha256:" + hashlib.sha256(b"kubeadm").hexdigest()
UNLESS_PRESENT = "the result of roles/download/tasks/check_pull_required.yml:4"
IMAGE = "calico/node:v3"


class Site:
    """One host, whose files and programs are these dictionaries. It can reach nothing but loopback."""

    def __init__(self, stack, folder, monkeypatch):
        self._stack, self.folder, self._monkeypatch = stack, folder, monkeypatch
        self.files, self.outputs = {}, {}
        self.mirror = self.serve()
        resolve = socket.getaddrinfo

        def only_loopback(name, *arguments, **options):
            if name != "127.0.0.1":
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
            return resolve(name, *arguments, **options)

        monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
        for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_")]:
            monkeypatch.delenv(name)
        monkeypatch.setattr(head_requests, "PAUSE_SECONDS", 0)
        monkeypatch.setenv("HOME", "/root")
        monkeypatch.setenv("NETRC", str(folder / "netrc"))
        monkeypatch.setattr(planned_files, "text_of", lambda host, path: self.files.get(path, ""))
        monkeypatch.setattr(planned_files, "glob", SimpleNamespace(glob=lambda it: fnmatch.filter(self.files, it)))
        monkeypatch.setattr(package_sources, "_RPM_CACHES", (f"{folder}/{{}}.cache",))
        monkeypatch.setattr(Host, "find_program", lambda host, name: name if name in self.outputs else None)
        monkeypatch.setattr(registries, "_SOCKETS", {name: str(folder / name) for name in registries._SOCKETS})

    def serve(self, tls=False):
        return self._stack.enter_context(Mirror(self.folder if tls else None))

    def _run_command(self, argv):
        output = self.outputs[argv[2] if argv[0] == "timeout" else argv[0]]
        status, text = output(argv) if callable(output) else (0, output)
        return status, text.encode(), b""

    def _transport(self, _module, batches, _seconds):
        host = Host(self._run_command, {})
        requests = {name: json.loads(batch)["requests"] for name, batch in batches.items()}
        return {name: json.dumps([answer(host, one, READS, None) for one in own]) for name, own in requests.items()}

    def judge(self, *calls, written=None, **variables):
        actions = [
            Action(Verb.WRITES, path, ("cp1",), "", content=WrittenText(text)) for path, text in (written or {}).items()
        ]
        self._monkeypatch.setattr(KubesprayRun, "rehearsal", Rehearsal(("cluster.yml",), calls=calls, actions=actions))
        run = first_install({"cp1": {}}, **variables)
        self.cluster = probe_network(Fleet(self._transport, lambda host: {}), run, (), float, paths=False)
        return Result(judge(self.cluster, run, CHECKS))


@pytest.fixture
def site(tmp_path, monkeypatch):
    with contextlib.ExitStack() as stack:
        yield Site(stack, tmp_path, monkeypatch)


def call(module, environment=None, **arguments):
    return ModuleCall(module, ("cp1",), "roles/download.yml:7", arguments, environment or {})


def get(url, environment=None, **arguments):
    return call("get_url", environment, **{"url": url, "dest": "/nowhere", "checksum": CHECKSUM, **arguments})


def pull(image, tool="nerdctl -n k8s.io pull --quiet", environment=None):
    return replace(call("command", environment, _raw_params=f"/usr/local/bin/{tool} {image}"), doubt=UNLESS_PRESENT)


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


# Files.


def test_a_mirror_that_lacks_one_file_is_asked_only_for_headers(site):
    site.mirror.paths["/kubeadm"] = 200
    calls = [get(f"{site.mirror.url}/{name}") for name in ("kubeadm", "kubelet", "kubeadm")]
    finding = site.judge(*calls).only("file_unavailable", "error")
    assert finding.message == f"The run will fail to fetch a file: {site.mirror.name} does not have it."
    assert finding.evidence == (f"{site.mirror.url}/kubelet: 404 Not Found", "it is fetched by roles/download.yml:7")
    assert len(site.mirror.requests) == 2 and site.mirror.methods() == {"HEAD"}
    site.mirror.paths["/kubelet"] = 200
    result = site.judge(*calls)
    assert result.is_clean() and result.status("file_unavailable") == "passed"


def test_a_file_that_is_there_with_its_checksum_is_not_asked_for(site, tmp_path):
    (tmp_path / "kubeadm").write_text("kubeadm")
    task = get(f"{site.mirror.url}/kubeadm", dest=str(tmp_path / "kubeadm"))
    assert site.judge(task).is_clean() and not site.mirror.requests
    (tmp_path / "kubeadm").write_text("an older one")
    assert site.judge(task).only("file_unavailable", "error")


@pytest.mark.parametrize("status", [400, 403, 405, 429, 501, 503])
def test_a_server_that_refuses_head_proves_nothing(site, status):
    site.mirror.otherwise = status
    assert "could not tell" in site.judge(get(f"{site.mirror.url}/a")).only("file_unavailable", "warning").message
    assert site.mirror.methods() == {"HEAD"}


def test_a_redirect_is_followed_without_the_credentials_and_its_signature_is_not_shown(site):
    store = site.serve()
    site.mirror.otherwise = (302, {"Location": f"{store.url}/b?user=me@site&signature=hunter2"})
    task = get(f"{site.mirror.url}/a", url_username="me", url_password="hunter2", force_basic_auth=True)
    assert site.judge(task).only("file_unavailable", "error").evidence[0].endswith(f"at {store.url}/b: 404 Not Found")
    assert "Authorization" in site.mirror.requests[0][2] and "Authorization" not in store.requests[0][2]
    store.otherwise = 200
    assert site.judge(task).is_clean()
    site.mirror.otherwise = (302, {"Location": "/again"})
    assert site.judge(task).only("file_unavailable", "warning")


def test_credentials_come_from_the_url_the_task_or_netrc_and_are_never_shown(site, tmp_path):
    site.mirror.otherwise = lambda request: 200 if request.headers["Authorization"] == basic("me:a/b") else 401
    assert site.judge(get(f"http://me:a%2Fb@{site.mirror.name}/a")).is_clean()
    assert site.judge(get(f"{site.mirror.url}/a", url_username="me", url_password="a/b")).is_clean()
    for url in (f"http://me:hunter2@{site.mirror.name}/a", f"http://me:hunter2/x@{site.mirror.name}/a"):
        result = site.judge(get(url))
        assert result.findings and "hunter2" not in repr((result.findings, site.cluster.probes))
    assert "denies access" in site.judge(get(f"{site.mirror.url}/a")).only("file_unavailable", "error").message
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password a/b")
    assert site.judge(get(f"{site.mirror.url}/a")).is_clean()


def test_of_a_url_that_is_made_of_a_secret_only_the_server_is_shown(site):
    task = replace(get(f"{site.mirror.url}/hunter2/a", dest="/tmp/kubelet"), is_secret=lambda *names: "url" in names)
    finding = site.judge(task).only("file_unavailable", "error")
    assert finding.evidence[0] == f"kubelet, at {site.mirror.url}/(hidden): 404 Not Found"
    assert "hunter2" not in repr((finding, site.cluster.probes))


def test_a_name_that_fails_to_resolve_once_is_looked_up_again(site, monkeypatch):
    site.mirror.otherwise, real = 200, socket.getaddrinfo
    answers = iter(["elsewhere", "127.0.0.1"])
    monkeypatch.setattr(socket, "getaddrinfo", lambda _name, *rest: real(next(answers), *rest))
    assert site.judge(get(f"{site.mirror.url}/a")).is_clean() and site.mirror.requests


def test_a_certificate_is_judged_by_the_tasks_trust_store(site):
    mirror = site.serve(tls=True)
    mirror.otherwise, url = 200, f"{mirror.url}/a"
    assert "does not trust the certificate" in site.judge(get(url)).only("file_unavailable", "error").message
    assert site.judge(get(url, {"SSL_CERT_FILE": str(mirror.authority)})).is_clean()
    assert site.judge(get(url, validate_certs=False)).is_clean()
    adds_it = call("copy", src="ca.crt", dest="/usr/local/share/ca-certificates/site.crt")
    assert site.judge(adds_it, get(url)).only("file_unavailable", "warning")
    assert site.judge(get(url), adds_it).only("file_unavailable", "error")


def test_a_proxy_is_used_as_the_tasks_own_client_would(site):
    mirror, proxy = site.serve(tls=True), site.serve()
    mirror.otherwise = 200
    proxy.otherwise = lambda request: 200 if request.headers["Proxy-Authorization"] == basic("me:hunter2") else 407
    url = f"https://mirror.invalid:{mirror.server_port}/a"
    through = {"https_proxy": f"http://me:hunter2@{proxy.name}", "SSL_CERT_FILE": str(mirror.authority)}
    assert site.judge(get(url, through)).is_clean() and proxy.methods() == {"CONNECT"}
    assert "Proxy-Authorization" not in mirror.requests[0][2]
    assert site.judge(get("http://mirror.invalid/a", {"http_proxy": through["https_proxy"]})).is_clean()
    assert proxy.requests[-1][:2] == ("HEAD", "http://mirror.invalid/a")
    wrong = {**through, "https_proxy": f"http://me:hunter3@{proxy.name}"}
    finding = site.judge(get(url, wrong)).only("file_unavailable", "error")
    assert f"the proxy {proxy.name} refuses" in finding.message and "hunter3" not in repr(finding)
    assert "does not resolve" in site.judge(get(url, {**through, "no_proxy": ".invalid"})).findings[0].message
    assert site.judge(get(f"{mirror.url}/a", {**wrong, "no_proxy": "127.0.0.1"})).is_clean()
    assert site.judge(get(f"{mirror.url}/a", {**wrong, "no_proxy": "127.0.0.0/8"})).only("file_unavailable", "error")


def test_a_server_that_is_down_gives_one_finding_for_all_its_files(site):
    url = f"http://127.0.0.1:{closed_port()}"
    finding = site.judge(*(get(f"{url}/f{number}") for number in range(5))).only("file_unavailable", "error")
    assert "cannot be reached" in finding.message and "and likewise f3 and f4" in finding.evidence


def test_what_the_run_may_not_do_or_may_mend_is_a_warning_and_what_it_can_do_without_is_not_asked_for(site, tmp_path):
    task = get(f"{site.mirror.url}/a")
    assert site.judge(replace(task, may_fail=True)).is_clean() and not site.mirror.requests
    assert "download.yml:7 fetches is known only" in site.judge(get(Unknown("a result"))).reasons["file_unavailable"]
    assert site.judge(replace(task, doubt="the result of x.yml:1")).only("file_unavailable", "warning")
    assert site.judge(replace(task, environment=Unknown("a result"))).only("file_unavailable", "warning")
    local = get(f"file://{tmp_path}/mirror/a")
    assert site.judge(local).only("file_unavailable", "error")
    assert site.judge(call("unarchive", dest=f"{tmp_path}/mirror"), local).only("file_unavailable", "warning")
    resolver = replace(call("blockinfile", path="/etc/resolv.conf"), place="roles/kubernetes/preinstall/tasks/a.yml:1")
    named = get("http://mirror.invalid/a")
    assert site.judge(resolver, named).only("file_unavailable", "error")
    assert site.judge(resolver, named, upstream_dns_servers=["192.0.2.53"]).only("file_unavailable", "warning")


def test_of_a_files_mirrors_one_is_enough(site):
    asked = [replace(call("uri", url=f"{site.mirror.url}/{name}", method="HEAD"), may_fail=True) for name in "ab"]
    assert site.judge(*asked, get(Unknown("a random one"))).only("file_unavailable", "error")
    site.mirror.paths["/b"] = 200
    assert site.judge(*asked, get(Unknown("a random one"))).is_clean()


# Images.


def hosts_toml(mirror, *lines):
    entry = "\n  ".join([f'[host."{mirror.url}"]', 'capabilities = ["pull","resolve"]', *lines])
    return {"/etc/containerd/certs.d/quay.invalid/hosts.toml": f'server = "https://quay.invalid"\n{entry}\n'}


def test_an_image_is_asked_for_with_a_token_at_the_mirror_that_the_run_writes(site):
    site.mirror.serve_images(IMAGE)
    written = hosts_toml(site.mirror)
    assert site.judge(pull(f"quay.invalid/{IMAGE}"), written=written).is_clean()
    manifest = ("HEAD", "/v2/calico/node/manifests/v3?ns=quay.invalid")
    token = ("GET", "/token?scope=repository%3Acalico%2Fnode%3Apull&service=mirror")
    assert [request[:2] for request in site.mirror.requests] == [manifest, token, manifest]
    finding = site.judge(pull("quay.invalid/calico/cni:v3"), written=written).only("image_unavailable", "error")
    assert f"{site.mirror.name} does not have it" in finding.message
    assert "404 Not Found; https://quay.invalid/v2/calico/cni/manifests/v3: the server's name" in finding.evidence[0]


def test_ctr_takes_the_first_part_of_a_name_for_its_registry(site):
    site.mirror.serve_images(IMAGE)
    written = {"/etc/containerd/certs.d/docker.io/hosts.toml": f'server = "{site.mirror.url}"\n'}
    ctr = "ctr -n k8s.io images pull --hosts-dir /etc/containerd/certs.d"
    assert site.judge(pull(IMAGE), pull(f"docker.io/{IMAGE}", ctr), written=written).is_clean()
    finding = site.judge(pull(IMAGE, ctr), written=written).only("image_unavailable", "error")
    assert "https://calico/v2/node/manifests/v3" in finding.evidence[0]


@pytest.mark.parametrize(("hangs_up", "connections"), [(False, 1), (True, 3)])
def test_an_images_requests_share_a_connection_for_as_long_as_the_server_keeps_it(site, hangs_up, connections):
    site.mirror.serve_images(IMAGE)
    site.mirror.hangs_up = hangs_up
    assert site.judge(pull(f"quay.invalid/{IMAGE}"), written=hosts_toml(site.mirror)).is_clean()
    assert (len(site.mirror.requests), len(site.mirror.connections)) == (3, connections)


def test_a_quick_mirror_gets_one_connection_and_a_slow_file_holds_up_no_other(site, monkeypatch):
    tasks = [call("get_url", url=f"{site.mirror.url}/{name}", dest=f"/nowhere/{name}") for name in "ab"]
    site.mirror.otherwise = 200
    with monkeypatch.context() as patient:
        patient.setattr(sources, "STAGGER_SECONDS", 60)
        assert site.judge(*tasks).is_clean() and len(site.mirror.connections) == 1
    both_asked = threading.Barrier(2, timeout=5)
    site.mirror.otherwise = lambda request: 200 + both_asked.wait()
    assert site.judge(*tasks).is_clean()


def test_a_mirrors_certificate_path_and_header(site):
    mirror, task = site.serve(tls=True), pull(f"quay.invalid/{IMAGE}")
    mirror.serve_images(IMAGE)
    assert "does not trust" in site.judge(task, written=hosts_toml(mirror)).only("image_unavailable", "error").message
    for line in ("skip_verify = true", f'ca = ["{mirror.authority}"] # its own'):
        assert site.judge(task, written=hosts_toml(mirror, line)).is_clean()
    site.mirror.paths["/v2/quay/calico/node/manifests/v3"] = lambda request: 200 if request.headers["X-Key"] else 401
    url = f"{site.mirror.url}/v2/quay"
    text = f'[host."{url}"]\noverride_path = true\n[host."{url}".header]\n X-Key = ["k"]\n'
    site.files["/etc/containerd/certs.d/_default/hosts.toml"] = text
    assert site.judge(task).is_clean()


def test_a_private_registry_gets_the_tools_own_credentials(site):
    site.mirror.serve_images(IMAGE, login="me:hunter2")
    task = pull(f"{site.mirror.name}/{IMAGE}")
    assert "denies access" in site.judge(task).only("image_unavailable", "error").message
    assert site.judge(call("command", _raw_params="nerdctl login x"), task).only("image_unavailable", "warning")
    site.files["/root/.docker/config.json"] = json.dumps({"credHelpers": {site.mirror.name: "pass"}})
    assert site.judge(task).only("image_unavailable", "warning")
    site.files["/root/.docker/config.json"] = json.dumps(
        {"auths": {site.mirror.name: {"auth": basic("me:hunter2")[6:]}}}
    )
    assert site.judge(task).is_clean()


def test_an_image_that_the_host_has_is_not_asked_for_unless_it_is_always_pulled(site, tmp_path):
    (tmp_path / "containerd").touch()
    site.outputs["ctr"] = "docker.io/library/nginx:1\nsha256:0123\n"
    assert site.judge(pull("nginx:1")).is_clean()
    assert site.judge(pull("nginx:2")).only("image_unavailable", "error")
    assert site.judge(replace(pull("nginx:1"), doubt="")).only("image_unavailable", "error")
    (tmp_path / "nginx.tar").touch()
    assert site.judge(replace(pull("nginx:2"), doubt=f"{tmp_path}/nginx.tar, which was not read")).is_clean()
    site.outputs["ctr"] = lambda argv: (1, "")
    assert "cannot be listed" in site.judge(pull("nginx:2")).only("image_unavailable", "warning").message


DAEMONS = {
    "crio": (
        "crictl pull",
        "/etc/containers/registries.conf.d/10-hub.conf",
        '[[registry]]\nlocation = "docker.io"\n[[registry.mirror]]\nlocation = "{}"\ninsecure = true\n',
    ),
    "containerd": (
        "crictl pull",
        "/etc/containerd/config.toml",
        '[plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]\n endpoint = [\n"http://{}"]\n',
    ),
    "docker": (
        "docker pull",
        "/etc/systemd/system/docker.service.d/docker-options.conf",
        '[Service]\nEnvironment="DOCKER_OPTS=--registry-mirror=http://{} \\\n--iptables=false"\n',
    ),
}


@pytest.mark.parametrize("daemon", DAEMONS)
def test_a_daemon_pulls_by_its_own_mirrors_and_the_proxy_of_its_unit(site, daemon):
    tool, path, text = DAEMONS[daemon]
    site.mirror.otherwise = lambda request: 200 if "/v2/library/nginx/manifests/1" in request.path else 404
    task, given = pull("nginx:1", tool, {"https_proxy": "http://127.0.0.1:1"}), {"container_manager": daemon}
    assert "does not resolve" in site.judge(task, **given).only("image_unavailable", "error").message
    assert site.judge(task, written={path: text.format(site.mirror.name)}, **given).is_clean()
    unit = f'[Service]\nEnvironment="HTTP_PROXY={site.mirror.url}" "NO_PROXY=10.0.0.0/8"\n'
    written = {path: text.format("mirror.invalid"), f"/etc/systemd/system/{daemon}.service.d/http-proxy.conf": unit}
    assert site.judge(task, written=written, **given).is_clean()
    assert site.mirror.requests[-1][1].startswith("http://mirror.invalid/v2/")


def test_containerd_1_reads_the_folder_of_mirrors_only_if_it_is_told_to(site):
    site.mirror.serve_images(IMAGE)
    site.files.update(hosts_toml(site.mirror))
    task = pull(f"quay.invalid/{IMAGE}", "crictl pull")
    assert site.judge(task).is_clean()
    site.outputs["containerd-shim-runc-v1"] = ""
    assert site.judge(task).only("image_unavailable", "error")
    site.files["/usr/lib/systemd/system/containerd.service"] = "ExecStart=/usr/bin/containerd -c /opt/own.toml\n"
    site.files["/opt/own.toml"] = (
        '[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = "/etc/containerd/certs.d"\n'
    )
    assert site.judge(task).is_clean()


def test_a_daemon_has_the_proxy_that_systemd_gives_every_unit(site):
    mirror, proxy = site.serve(tls=True), site.serve()
    mirror.otherwise = proxy.otherwise = 200
    task = pull(f"mirror.invalid:{mirror.server_port}/{IMAGE}", "crictl pull")
    variables = f'"HTTPS_PROXY={proxy.url}" "SSL_CERT_FILE={mirror.authority}"'
    site.files["/etc/systemd/system.conf"] = f"[Manager]\n#DefaultEnvironment={variables}\n"
    assert site.judge(task).only("image_unavailable", "error")
    site.files["/etc/systemd/system.conf.d/proxy.conf"] = f"[Manager]\nDefaultEnvironment={variables}\n"
    assert site.judge(task).is_clean()


def test_a_snapshot_does_not_vouch_for_what_another_run_fetches(site):
    site.mirror.otherwise = 200
    old, new = get(f"{site.mirror.url}/v1"), get(f"{site.mirror.url}/v2")
    site.judge(old)
    saved = replace(site.cluster, is_saved=True)
    for task, status in ((old, "passed"), (new, "unknown")):
        site.judge(task)
        assert Result(judge(saved, first_install({"cp1": {}}), CHECKS)).status("file_unavailable") == status


# Packages.


@pytest.fixture
def apt(site, monkeypatch):
    site.outputs["apt-config"] = ""
    monkeypatch.setattr(package_sources, "_APT_STAMPS", (str(site.folder / "stamp"), str(site.folder)))
    monkeypatch.setattr(package_sources, "DPKG_STATUS", site.folder / "status")
    (site.folder / "status").write_text("Package: mawk\nStatus: install ok installed\nVersion: 1\nProvides: awk\n\n")
    site.files["/etc/apt/sources.list"] = (
        f"# deb http://old.invalid/ x main\ndeb [arch=amd64] {site.mirror.url}/d one main\n"
    )
    site.files["/etc/apt/sources.list.d/a.sources"] = (
        f"Types: deb\nURIs: {site.mirror.url}/d\nSuites: two\n\nEnabled: no\nURIs: http://old.invalid\nSuites: x\n"
    )
    site.mirror.paths.update({"/d/dists/one/InRelease": 200, "/d/dists/two/Release": 200})
    return site


def test_apt_is_asked_for_nothing_if_all_is_installed_and_its_index_is_fresh(apt):
    task = call("package", name=["mawk", "awk"], update_cache=True, cache_valid_time="86400")
    assert apt.judge(task).is_clean() and not apt.mirror.requests
    assert apt.judge(call("package", name="socat")).is_clean() and apt.mirror.methods() == {"HEAD"}


def test_one_dead_source_stops_a_refresh_and_may_stop_an_install(apt):
    del apt.mirror.paths["/d/dists/two/Release"]
    finding = apt.judge(call("apt", update_cache=True)).only("packages_unavailable", "error")
    assert finding.evidence[0] == f"{apt.mirror.url}/d/dists/two/InRelease: 404 Not Found"
    assert apt.judge(call("apt", name="socat")).only("packages_unavailable", "warning")
    assert apt.judge(call("replace", path="/etc/apt/sources.list"), call("apt", update_cache=True)).only(
        "packages_unavailable", "warning"
    )


def test_a_refresh_by_age_fails_for_good_only_with_a_stamp_or_for_a_package_that_is_missing(apt):
    apt.mirror.paths.clear()
    task = call("package", name="mawk", update_cache=True, cache_valid_time=3600)
    os.utime(apt.folder, (0, 0))
    assert {finding.severity for finding in apt.judge(task).findings} == {"warning"}
    assert apt.judge(replace(task, arguments={**task.arguments, "name": "socat"})).only("packages_unavailable", "error")
    (apt.folder / "stamp").touch()
    os.utime(apt.folder / "stamp", (0, 0))
    assert apt.judge(task).only("packages_unavailable", "error")


def test_apt_has_the_sources_and_the_proxy_that_the_run_adds(apt):
    calls = [call("apt_repository", repo="deb http://docker.invalid/linux one stable"), call("apt", update_cache=True)]
    assert "docker.invalid" in apt.judge(*calls).only("packages_unavailable", "error").message
    proxy = apt.serve()
    proxy.otherwise = 200
    sets_it = call("raw", _raw_params="echo 'Acquire::http::proxy ...' >> /etc/apt/apt.conf")
    assert apt.judge(sets_it, *calls, http_proxy=proxy.url).is_clean()
    apt.outputs["apt-config"] = f'Acquire::http::Proxy "{proxy.url}";\nAcquire::http::Proxy::docker.invalid "DIRECT";\n'
    assert apt.judge(*calls).only("packages_unavailable", "error")


def test_a_folder_of_packages_may_have_what_the_dead_sources_have(apt):
    apt.mirror.paths.clear()
    assert apt.judge(call("apt", name="socat")).only("packages_unavailable", "error")
    apt.files["/etc/apt/sources.list.d/local.list"] = "deb [trusted=yes] file:/srv/debs ./\n"
    assert apt.judge(call("apt", name="socat")).only("packages_unavailable", "warning")


@pytest.mark.parametrize(("name", "is_read"), [("90ubuntu-advantage", True), ("a.conf", True), ("a.conf.bak", False)])
def test_which_files_of_credentials_apt_reads(apt, name, is_read):
    apt.mirror.paths.clear()
    apt.mirror.otherwise = lambda request: 200 if request.headers["Authorization"] == basic("me:hunter2") else 401
    apt.files[f"/etc/apt/auth.conf.d/{name}"] = f"machine {apt.mirror.url}/d/ login me password hunter2\n"
    assert bool(apt.judge(call("apt", update_cache=True)).findings) != is_read


def test_dnf_needs_every_repository_that_is_enabled_and_not_optional(site):
    provides = "system-release(releasever) = 9\n"
    site.outputs.update(dnf="", rpm=lambda argv: (0, provides) if "--provides" in argv else (int("socat" in argv), ""))
    site.files["/etc/dnf/vars/kind"] = "rocky\n"
    site.files["/etc/yum.repos.d/a.repo"] = (
        f"[base]\nbaseurl={site.mirror.url}/$kind/${{releasever}}/\n[off]\nenabled=0\nbaseurl=http://old.invalid\n"
        "[extra]\nskip_if_unavailable=True\nmetalink=http://old.invalid/list\n"
    )
    assert site.judge(call("package", name=["tar"])).is_clean() and not site.mirror.requests
    task = call("package", name=["tar", "socat"])
    assert "/rocky/9/repodata/repomd.xml: 404" in site.judge(task).only("packages_unavailable", "error").evidence[0]
    site.mirror.paths["/rocky/9/repodata/repomd.xml"] = 200
    assert site.judge(task).is_clean()
    written = {"/etc/yum.repos.d/docker.repo": "[docker]\nenabled=0\nbaseurl=http://docker.invalid\n"}
    assert site.judge(task, written=written).only("packages_unavailable", "error")
    (site.folder / "docker.cache").touch()
    assert site.judge(task, written=written).only("packages_unavailable", "warning")
    assert site.judge(call("dnf", name="tar", update_cache=True), written=written).is_clean()


def test_a_repository_that_the_run_adds_option_by_option(site):
    site.outputs.update(dnf="", rpm=lambda argv: (1, ""))

    def judge_with(path="/etc/yum.repos.d/extras.repo", **options):
        edits = [call("ini_file", path=path, section="extras", option=key, value=one) for key, one in options.items()]
        return site.judge(*edits, call("package", name="socat"))

    assert (
        "/extras/repodata"
        in judge_with(baseurl=f"{site.mirror.url}/extras").only("packages_unavailable", "warning").evidence[0]
    )
    assert judge_with(baseurl=site.mirror.url, enabled=0).is_clean() and judge_with(enabled=1).is_clean()
    assert judge_with("/etc/other.conf", baseurl=site.mirror.url).is_clean()
    site.mirror.otherwise = 200
    assert judge_with(baseurl=site.mirror.url).is_clean()


def test_a_mirror_gets_no_credentials_from_the_url_of_another(site):
    other = site.serve()
    site.outputs.update(dnf="", rpm="")
    site.files["/etc/yum.repos.d/a.repo"] = f"[base]\nbaseurl=http://me:hunter2@{site.mirror.name}/a {other.url}/a\n"
    assert site.judge(call("dnf", update_cache=True)).only("packages_unavailable", "error")
    assert "Authorization" in site.mirror.requests[0][2] and "Authorization" not in other.requests[0][2]
