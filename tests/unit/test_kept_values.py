"""What keeps an old address, range or path is found by looking, for settings that no table names."""

import json
from types import SimpleNamespace

import pytest
import yaml

from plugins.module_utils._portable.host import Host as Image
from plugins.module_utils._reads.questions import answer_questions
from plugins.plugin_utils._analysis.configuration import host_files
from plugins.plugin_utils._analysis.configuration.fixed import kept_values
from plugins.plugin_utils._analysis.configuration.kept_paths import path_questions
from plugins.plugin_utils._analysis.configuration.stranded import uncompared_files, unused_settings
from plugins.plugin_utils._analysis.configuration.written import unit_flags
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._checks.config.on_host import fixed_setting
from plugins.plugin_utils._kube.node import Node
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._model.answers import FACTS, WHOLE, question
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.finding import NotApplicable
from plugins.plugin_utils._model.host import Host
from plugins.plugin_utils._model.rehearsal import Action, Rehearsal, Setting, Verb, WrittenText
from plugins.plugin_utils._model.trust import HostTrust, Kubeconfig

ADDRESS, KUBEADM, KUBELET = "192.0.2.11", "/etc/kubernetes/kubeadm-config.yaml", "/etc/kubernetes/kubelet-config.yaml"
TOML, ETCD, ENV = "/etc/containerd/config.toml", "/etc/etcd.env", "/etc/kubernetes/kubelet.env"
UNITS = {
    "/etc/systemd/system/etcd.service": f"[Service]\nEnvironmentFile={ETCD}\nExecStart=/bin/etcd\n",
    "/etc/systemd/system/kubelet.service": f"[Service]\nEnvironmentFile={ENV}\nExecStart=/bin/kubelet $ARGS\n",
}
SERVER = {"secure-port": "6443", "bind-address": "0.0.0.0", "etcd-servers": f"https://{ADDRESS}:2379"}
UPGRADE = Action(Verb.RUNS, f"kubeadm upgrade apply --config {KUBEADM}", ("cp1",), "upgrade.yml:1")
RUN = SimpleNamespace(
    has_patches=False,
    hosts=["cp1"],
    control_plane=["cp1"],
    etcd=["cp1", "cp2", "cp3"],
    operation=SimpleNamespace(removed=(), wiped=()),
    addresses_of=lambda _host: (ADDRESS,),
)


class Edited(WrittenText):
    def settings(self, lines):
        return [Setting("edited")]


def kubeadm(api_server=None, manager=None):
    sections = {"apiServer": {"extraArgs": {**SERVER, **(api_server or {})}}}
    sections["controllerManager"] = {"extraArgs": manager or {}}
    return yaml.safe_dump({"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": "ClusterConfiguration", **sections})


def kubelet(**settings):
    return yaml.safe_dump({"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", **settings})


def situation(present, coming, *actions, manager=None, **more):
    """Return a host that has these files, and a run that writes the others over them."""
    files = {**UNITS, **present}
    writes = [
        Action(Verb.WRITES, path, ("cp1",), "main.yml:1", content=Edited(text))
        for path, text in {**files, **coming}.items()
    ]
    answers = {question("file", one.target): {"kind": None} for one in writes}
    answers.update({question("file", path): {"kind": "file", WHOLE: text} for path, text in files.items()})
    pods = {"/etc/kubernetes/manifests/kube-controller-manager.yaml": StaticPod(manager)} if manager else {}
    cluster = Cluster(
        control_plane={"cp1": ControlPlaneHost("cp1", pod=StaticPod(SERVER))},
        hosts={"cp1": Host("cp1", static_pods=pods)},
        hosts_of_run=("cp1",),
        answers={"cp1": answers},
        **more,
    )
    return cluster, Rehearsal((), actions=[*writes, *actions], groups={"cp1": []})


def kept(cluster, rehearsal):
    return [
        one if isinstance(one, Unknown) else (one.change.name, one.is_risk, *(own.sentence for own in one.keepers))
        for one in kept_values(cluster, RUN, rehearsal)
    ]


@pytest.fixture
def on_disk(tmp_path):
    def judged(paths, *arguments):
        for path in paths:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text("")
        cluster, rehearsal = situation(*arguments)
        image = Image(None, {"root": str(tmp_path)})
        cluster.answers["cp1"].update(answer_questions(image, path_questions(cluster, rehearsal, "cp1")))
        return kept(cluster, rehearsal)

    return judged


MOVES = {
    "state": ({TOML: 'state = "/old"\n'}, {TOML: 'state = "/new"\n'}),
    "data-root": tuple({"/etc/docker/daemon.json": json.dumps({"data-root": path})} for path in ("/old", "/new")),
    "volumePluginDir": ({KUBELET: kubelet(volumePluginDir="/old")}, {KUBELET: kubelet(volumePluginDir="/new/")}),
}


@pytest.mark.parametrize("name", MOVES)
def test_a_folder_whose_content_stays_behind(on_disk, name):
    assert on_disk(["old/lost+found/a"], *MOVES[name]) == []
    sentence = "what is in /old stays there, and the run puts nothing into /new"
    assert on_disk(["old/data", "new/lost+found/a"], *MOVES[name]) == [(name, True, sentence)]
    assert on_disk([], *MOVES[name], Action(Verb.WRITES, "/new/data", ("cp1",), "main.yml:2")) == []
    assert on_disk(["new/data"], *MOVES[name]) == []


def test_a_path_that_is_first_given_or_no_longer_given_moves_from_or_to_the_default(on_disk):
    usual, own = {ENV: 'ARGS="--v=2"\n'}, {ENV: 'ARGS="--v=2 --cert-dir=/own"\n'}
    assert "what is in /own stays" in on_disk(["own/kubelet.crt"], own, usual)[0][2]
    other = {ENV: 'ARGS="--v=2 --cert-dir=/other"\n'}
    assert "what is in /var/lib/kubelet/pki stays" in on_disk(["var/lib/kubelet/pki/kubelet.crt"], usual, other)[0][2]


def test_the_line_of_a_kubelets_flag_is_not_that_of_a_longer_one():
    text = 'ARGS="--v=2 \\\n--config /a \\\n--volume_plugin_dir=/b --config-dir=/c"\n'
    (given,) = unit_flags({path: WrittenText(own) for path, own in {**UNITS, ENV: text}.items()})
    lines = {flag: own.start for flag, own in given.lines.items()}
    assert lines == {"v": 0, "config": 1, "volume-plugin-dir": 2, "config-dir": 2}


def test_a_comma_does_not_keep_the_old_issuer(monkeypatch):
    def judged(issuer):
        coming = {KUBEADM: kubeadm({"service-account-issuer": issuer})}
        return [name for name, *_rest in kept(*situation({}, coming, UPGRADE))]

    monkeypatch.setitem(SERVER, "service-account-issuer", "https://old.example")
    assert judged("https://old.example") == []
    assert judged("https://new.example,https://old.example") == ["--service-account-issuer"]


def test_a_flag_that_becomes_a_key_moves_nothing(on_disk):
    before = {ENV: 'ARGS="--v=2 --volume-plugin-dir=/own"\n', KUBELET: kubelet()}
    assert on_disk(["own/a"], before, {ENV: 'ARGS="--v=2"\n', KUBELET: kubelet(volumePluginDir="/own")}) == []


def test_a_file_stays_behind_unless_the_program_makes_it(on_disk):
    files = [{ENV: f'ARGS="--log-file=/{one}.log"\n', KUBELET: kubelet(tlsCertFile=f"/{one}.crt")} for one in "ab"]
    assert on_disk(["a.log", "a.crt"], *files) == [
        ("tlsCertFile", True, "the file stays at /a.crt, and the run puts none at /b.crt")
    ]


def test_a_folder_that_was_not_read_is_unknown():
    assert {type(one) for one in kept(*situation(*MOVES["state"]))} == {Unknown}


def test_a_static_pod_that_calls_a_closed_port_unless_it_is_rebuilt_with_the_new_one():
    before, after = ({ETCD: f"ETCD_LISTEN_CLIENT_URLS=https://0.0.0.0:{port}\n"} for port in (2379, 12379))
    caller = f"--etcd-servers of kube-apiserver on cp1 keeps https://{ADDRESS}:2379"
    assert kept(*situation(before, after)) == [("--listen-client-urls", False, f"{caller}, since its static pod stays")]
    assert kept(*situation(before, {**after, KUBEADM: kubeadm()}, UPGRADE))[0][2].startswith(caller)
    following = kubeadm({"etcd-servers": f"https://{ADDRESS}:12379"})
    assert kept(*situation(before, {**after, KUBEADM: following}, UPGRADE)) == []
    assert kept(*situation(before, {ETCD: f"ETCD_LISTEN_CLIENT_URLS=https://{ADDRESS}:2379\n"})) == []


def test_the_list_of_members():
    def moved(*urls):
        return kept(*situation(*({ETCD: f"ETCD_LISTEN_PEER_URLS=https://{url}\n"} for url in urls)))

    assert "list of members keeps 192.0.2.11:2380" in moved(f"{ADDRESS}:2380", "192.0.2.12:2380")[0][2]
    assert moved("0.0.0.0:2380", "0.0.0.0:2381")
    assert "keeps [2001:db8::1]:2380" in moved("[2001:db8::1]:2380", "[2001:db8::2]:2380")[0][2]
    assert moved(f"{ADDRESS}:2380", "0.0.0.0:2380") == moved("0.0.0.0:2380", f"{ADDRESS}:2380") == []


def test_a_kubeconfig_that_calls_an_address_which_the_server_gives_up():
    def judged(server, *actions):
        trust = HostTrust("cp1", 0, kubeconfigs=(Kubeconfig("/etc/kubernetes/kubelet.conf", server),))
        coming = {KUBEADM: kubeadm({"bind-address": ADDRESS})}
        return kept(*situation({}, coming, UPGRADE, *actions, certificates={"cp1": trust}))

    sentence = "/etc/kubernetes/kubelet.conf on cp1 keeps https://localhost:6443, since the run does not write it"
    assert judged("https://localhost:6443") == [("--bind-address", False, sentence)]
    assert judged(f"https://{ADDRESS}:6443") == judged("https://192.0.2.99:6443") == []
    assert judged("https://localhost:6443", Action(Verb.MAY_CHANGE, "/etc/kubernetes/kubelet.conf", ("cp1",), "")) == []


def test_a_task_that_calls_a_port_which_a_static_pod_does_not_get():
    def judged(called):
        coming = {KUBEADM: kubeadm(manager={"secure-port": "11257"}), "/etc/scrape": f"url: {called}"}
        return kept(*situation({}, coming, manager={"secure-port": "10257"}))

    assert "main.yml:1 already uses https://127.0.0.1:11257" in judged("https://127.0.0.1:11257/metrics")[0][2]
    assert judged("https://192.0.2.99:11257") == []


@pytest.mark.parametrize(
    ("facts", "listened", "called", "is_kept"),
    [
        ({"is_image": True}, "127.8.0.1", "127.0.0.1", False),
        ({"is_image": True}, "127.8.0.1", ADDRESS, False),
        ({"is_image": True}, "127.0.0.1", ADDRESS, True),
        ({"is_image": True}, "::1", ADDRESS, True),
        ({"is_image": False}, "127.8.0.1", "127.0.0.1", True),
        ({"is_image": False}, "127.8.0.1", "127.8.0.1", False),
        ({"unknown": "it timed out"}, "127.8.0.1", ADDRESS, True),
    ],
)
def test_only_on_an_image_does_a_loopback_address_of_its_own_stand_for_all(facts, listened, called, is_kept):
    coming = {KUBEADM: kubeadm(manager={"secure-port": "10257", "bind-address": "::"})}
    coming["/etc/scrape"] = f"url: https://{called}:10257"
    cluster, rehearsal = situation({}, coming, manager={"secure-port": "10257", "bind-address": listened})
    cluster.answers["cp1"][FACTS] = facts
    sentence = f"its static pod stays as it is, but main.yml:1 already uses https://{called}:10257"
    assert kept(cluster, rehearsal) == [("--bind-address", False, sentence)] * is_kept


def test_a_socket_that_another_program_goes_on_calling():
    def files(listened, called):
        settings = kubelet(containerRuntimeEndpoint=f"unix://{called}")
        return {TOML: f'[grpc]\naddress = "{listened}"\n', KUBELET: settings}

    def judged(*sockets):
        found = kept(*situation(files("/run/a.sock", "/var/run/a.sock"), files(*sockets)))
        return [one for one in found if not isinstance(one, Unknown)]

    assert "containerRuntimeEndpoint of kubelet on cp1 keeps" in judged("/run/b.sock", "/var/run/a.sock")[0][2]
    assert judged("/run/b.sock", "/run/b.sock") == []


@pytest.mark.parametrize(("new", "is_kept"), [("10.1.0.0/16", True), ("10.0.0.0/23", True), ("10.0.0.0/8", False)])
def test_a_node_whose_range_lies_outside_the_new_one(new, is_kept):
    nodes = {"w1": Node("w1", source={"spec": {"podCIDRs": ["10.0.7.0/24"]}})}
    coming, live = {KUBEADM: kubeadm(manager={"cluster-cidr": new})}, {"cluster-cidr": "10.0.0.0/16"}
    expected = [("--cluster-cidr", False, "the Node w1 keeps 10.0.7.0/24, outside the new range")]
    assert kept(*situation({}, coming, UPGRADE, manager=live, nodes=nodes)) == expected * is_kept


@pytest.mark.parametrize("present", ["", "kind: Other\n", "a: [\n"])
@pytest.mark.parametrize(("path", "text"), [(KUBELET, kubelet()), (KUBEADM, kubeadm()), (ETCD, "ETCD_NAME=a\n")])
def test_a_file_without_what_its_program_expects_is_unknown(present, path, text):
    (gap,) = kept(*situation({path: present}, {path: text}))
    assert path in gap.reason and gap.subject == "cp1"
    for before, expected in ((present, [gap]), (text, [])):
        cluster, rehearsal = situation({path: before}, {path: text})
        assert list(uncompared_files(cluster, RUN, rehearsal)) == expected


def test_a_changed_file_is_compared_once_for_all_checks(monkeypatch):
    compared, real = [], host_files._compared
    monkeypatch.setattr(host_files, "_compared", lambda *arguments: compared.append(arguments) or real(*arguments))
    cluster, rehearsal = situation({KUBEADM: kubeadm()}, {KUBEADM: f"{kubeadm()}imageRepository: a\n"})
    assert kept(cluster, rehearsal) == []
    assert [one.name for one in unused_settings(cluster, RUN, rehearsal)] == ["imageRepository"] and len(compared) == 1


def test_a_snapshot_that_lacks_a_file_does_not_pass():
    cluster, rehearsal = situation({KUBELET: kubelet(maxPods=1)}, {KUBELET: kubelet(maxPods=2)}, is_saved=True)
    run = SimpleNamespace(**vars(RUN), rehearsal=rehearsal)
    assert list(fixed_setting(cluster, run)) == []
    cluster, run.rehearsal = situation({KUBELET: None}, {KUBELET: kubelet(maxPods=2)}, is_saved=True)
    with pytest.raises(NotApplicable, match="a snapshot cannot hold it"):
        list(fixed_setting(cluster, run))
