"""Asks for an image's manifest where the tool that pulls it would: at its mirrors, and then at its registry."""

import json
import os
import re
import shlex
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple
from urllib.parse import urlencode, urlsplit

from .._portable.containerd import CONTAINERD_CONFIG, SHIM_OF_CONTAINERD_1, config_named_in
from .._portable.errors import HostError
from .._portable.units import UNIT_FOLDERS
from . import head_requests as web
from .head_requests import Failure, Reply, Trust, Way
from .planned_files import PlannedFiles

HUB, HUB_SERVER = "docker.io", "registry-1.docker.io"
HOSTS_FOLDERS = ("/etc/containerd/certs.d", "/etc/docker/certs.d")
MANIFESTS = ", ".join(
    f"application/vnd.{kind}+json"
    for kind in (
        "oci.image.index.v1",
        "oci.image.manifest.v1",
        "docker.distribution.manifest.list.v2",
        "docker.distribution.manifest.v2",
    )
)
_LISTS = {
    "containerd": ["ctr", "--timeout=5s", "--namespace=k8s.io", "images", "list", "--quiet"],
    "crio": ["crictl", "--timeout=5s", "images", "--output=json"],
    "docker": ["docker", "images", "--digests", "--format={{.Repository}}:{{.Tag}} {{.Repository}}@{{.Digest}}"],
}
_SOCKETS = {
    "crio": "/run/crio/crio.sock",
    "containerd": "/run/containerd/containerd.sock",
    "docker": "/run/docker.sock",
}
_OF_SYSTEMD = ("/etc/systemd/system.conf", "/etc/systemd/system.conf.d/*.conf")
Table = Dict[str, Any]


class Image(NamedTuple):
    registry: str
    repository: str
    # A tag or a digest.
    version: str

    def __str__(self) -> str:
        return f"{self.registry}/{self.repository}{'@' if ':' in self.version else ':'}{self.version}"


def image_named(reference: str) -> Image:
    name, _at, digest = reference.partition("@")
    first, slash, rest = name.partition("/")
    registry, path = (first, rest) if slash and (re.search(r"[.:]", first) or first == "localhost") else (HUB, name)
    repository, _colon, tag = path.partition(":")
    is_official = registry == HUB and "/" not in repository
    return Image(registry, f"library/{repository}" if is_official else repository, digest or tag or "latest")


class Endpoint(NamedTuple):
    # Up to where the repository's name follows.
    url: str
    image: Image
    trust: Trust
    headers: Tuple[Tuple[str, str], ...] = ()
    # containerd tells a mirror which registry it stands for.
    query: str = ""


def toml_tables(text: str) -> List[Tuple[List[str], Table]]:
    """Return each table's path with its texts, switches and lists of texts. Python reads TOML only from 3.11."""
    string = r'"((?:[^"\\\n]|\\.)*)"' + r"|'([^'\n]*)'"
    tables: List[Tuple[List[str], Table]] = [([], {})]
    text = re.sub(rf"{string}|#.*", lambda found: "" if found.group().startswith("#") else found.group(), text)
    value = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]|.*"
    for header, key, stated in re.findall(
        rf"(?m)^[ \t]*(?:\[+(.*[^\]\s])\]+[ \t]*$|([^=\n]+?)[ \t]*=[ \t]*({value}))", text
    ):
        if header:
            tables.append((["".join(word) for word in re.findall(rf"{string}|([\w-]+)", header)], {}))
            continue
        texts = ["".join(word) for word in re.findall(string, stated)]
        single = texts[0] if texts else stated.strip() == "true"
        tables[-1][1][key.strip("\"'")] = texts if stated.startswith("[") else single
    return tables


def _listed(value: Any) -> Tuple[str, ...]:
    return tuple(value) if isinstance(value, list) else (value,) if isinstance(value, str) else ()


def _json(text: str) -> Table:
    try:
        found = json.loads(text)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


class Runtime:
    """One way of pulling: a tool, with the daemon behind it."""

    def __init__(self, files: PlannedFiles, tool: str, daemon: str, environment: Mapping[str, str]) -> None:
        self._files, self._tool = files, tool
        running = (name for name, path in _SOCKETS.items() if os.path.exists(path))
        self._daemon = "docker" if tool == "docker" else daemon or next(running, "containerd")
        # nerdctl and ctr fetch by themselves. The others ask their daemon to.
        self._is_own_client = tool in ("nerdctl", "ctr")
        self._environment = {**os.environ, **environment} if self._is_own_client else self._environment_of_unit()
        self._trust = web.store_in(self._environment)
        self.present = self._list()

    def _unit_text(self) -> str:
        patterns = [f"{folder}/{self._daemon}.service" for folder in reversed(UNIT_FOLDERS)]
        return "\n".join(
            map(self._files.text, self._files.matching(*patterns, *(f"{one}.d/*.conf" for one in patterns)))
        )

    def _environment_of_unit(self) -> Dict[str, str]:
        unit, words = self._unit_text().replace("\\\n", " "), []
        manager = "\n".join(map(self._files.text, self._files.matching(*_OF_SYSTEMD))).replace("\\\n", " ")
        lines = re.findall(r"(?m)^\s*DefaultEnvironment\s*=(.*)", manager)
        lines += re.findall(r"(?m)^\s*Environment\s*=(.*)", unit)
        for path in re.findall(r"(?m)^\s*EnvironmentFile\s*=\s*-?(/\S+)", unit):
            lines += re.findall(r"(?m)^\s*(\w+=.*)", self._files.text(path))
        for line in lines:
            try:
                words += shlex.split(line.replace("%%", "%"))
            except ValueError:  # systemd passes over it too.
                continue
        found = dict(word.split("=", 1) for word in words if "=" in word)
        proxies = _json(self._files.text("/etc/docker/daemon.json")).get("proxies") if self._daemon == "docker" else {}
        return {**found, **{name.replace("-", "_").upper(): value for name, value in (proxies or {}).items()}}

    def _list(self) -> Optional[Set[Image]]:
        """Return the images that the host has, or None if they cannot be listed."""
        host, (name, *arguments) = self._files.host, _LISTS[self._daemon]
        program = host.find_program(name)
        if not os.path.exists(_SOCKETS[self._daemon]):
            # Its images outlast a daemon that is stopped.
            return (
                None if program and os.path.isdir(f"/var/lib/{self._daemon.replace('crio', 'containers')}") else set()
            )
        try:
            output = host.run(["timeout", "10", program or name, *arguments], name).decode("utf-8", "replace")
        except HostError:
            return None
        return {image_named(word) for word in re.findall(r"[\w./:-]+[:@][\w.:-]+", output)}

    # Where it looks.

    def _plain_endpoints(self, server: str, image: Image, is_insecure: bool = False) -> List[Endpoint]:
        """Return the server, with the certificates in its folder. An insecure one may speak either protocol."""
        folders = ("/etc/containers/certs.d", *HOSTS_FOLDERS)
        found = self._files.matching(*(f"{folder}/{server}/*" for folder in folders))
        pairs = [(path, f"{path[: -len('cert')]}key") for path in found if path.endswith(".cert")]
        authorities = tuple(path for path in found if path.endswith(".crt"))
        trust = self._trust._replace(authorities=authorities, client=pairs[0] if pairs else ())
        server = HUB_SERVER if server == HUB else server
        if is_insecure or web.is_loopback(urlsplit(f"//{server}").hostname or ""):
            trust = trust._replace(verifies=False)
            return [Endpoint(f"{scheme}://{server}/v2", image, trust) for scheme in ("https", "http")]
        return [Endpoint(f"https://{server}/v2", image, trust)]

    def _host_entry(self, url: str, entry: Table, folder: str, image: Image, headers: Table) -> Endpoint:
        """https://github.com/containerd/containerd/blob/v2.1.0/docs/hosts.md"""
        url = (url if "://" in url else f"https://{url}").rstrip("/")
        if not (entry.get("override_path") is True or url.endswith("/v2")):
            url += "/v2"
        authorities, client = (
            tuple(os.path.join(folder, path) for path in _listed(entry.get(key)) if path) for key in ("ca", "client")
        )
        trust = self._trust._replace(
            verifies=entry.get("skip_verify") is not True, authorities=authorities, client=client[:2]
        )
        is_mirror = web.server_of(url) not in (image.registry, HUB_SERVER)
        own = tuple((name, ", ".join(_listed(value))) for name, value in headers.items())
        return Endpoint(url, image, trust, own, f"?{urlencode({'ns': image.registry})}" if is_mirror else "")

    def _from_hosts_file(self, image: Image, folders: Sequence[str]) -> Optional[List[Endpoint]]:
        names = (re.sub(r":(\d+)$", r"_\1_", image.registry), image.registry, "_default")
        found = self._files.matching(*(f"{folder}/{name}/hosts.toml" for folder in folders for name in names))
        if not found:
            return None
        folder, tables = os.path.dirname(found[0]), toml_tables(self._files.text(found[0]))
        by_path = {tuple(path): table for path, table in tables}
        endpoints = [
            self._host_entry(path[1], table, folder, image, by_path.get((*path, "header"), {}))
            for path, table in by_path.items()
            if len(path) == 2 and path[0] == "host" and {"resolve", "pull"} & {*table.get("capabilities", ["pull"])}
        ]
        server = by_path[()].get("server") or (HUB_SERVER if image.registry == HUB else image.registry)
        return [*endpoints, self._host_entry(server, by_path[()], folder, image, by_path.get(("header",), {}))]

    def _of_containerd(self, image: Image, options: Sequence[str]) -> List[Endpoint]:
        is_insecure = bool({"--insecure-registry", "--plain-http", "--skip-verify", "-k"} & set(options))
        words = [word for option in options for word in option.split("=", 1)]
        folders = [folder for option, folder in zip(words, words[1:]) if option == "--hosts-dir"]
        mirrors: List[Endpoint] = []
        if self._tool == "nerdctl":
            folders = folders or list(HOSTS_FOLDERS)
        elif not self._is_own_client:
            tables = {tuple(path[2:]): table for path, table in self._containerd_tables()}
            stated = str(tables.get(("registry",), {}).get("config_path") or "")
            listed = tables.get(("registry", "mirrors", image.registry)) or tables.get(("registry", "mirrors", "*"), {})
            # containerd 1 reads those folders only if it is told to.
            has_default = not (listed or self._files.host.find_program(SHIM_OF_CONTAINERD_1))
            folders = stated.split(":") if stated else list(HOSTS_FOLDERS) if has_default else []
            for url in () if stated else (*_listed(listed.get("endpoint")), image.registry):
                tls = tables.get(("registry", "configs", web.server_of(url), "tls"), {})
                entry = {"skip_verify": tls.get("insecure_skip_verify"), "ca": tls.get("ca_file")}
                entry["override_path"] = bool(urlsplit(url if "://" in url else f"//{url}").path.strip("/"))
                mirrors += [self._host_entry(url, entry, "/", image, {})] if tls or "://" in url else []
        plain = self._plain_endpoints(image.registry, image, is_insecure)
        configured = self._from_hosts_file(image, folders)
        return [*mirrors, *plain] if configured is None else [*configured, *(plain if is_insecure else ())]

    def _containerd_tables(self) -> List[Tuple[List[str], Table]]:
        tables = toml_tables(self._files.text(config_named_in(self._unit_text()) or CONTAINERD_CONFIG))
        return [(path, table) for path, table in tables if path[2:3] == ["registry"]]

    def _of_crio(self, image: Image) -> List[Endpoint]:
        """https://github.com/containers/image/blob/v5.34.0/docs/containers-registries.conf.5.md"""
        entries: List[Tuple[Table, List[Table]]] = []
        for file in self._files.matching("/etc/containers/registries.conf", "/etc/containers/registries.conf.d/*.conf"):
            for path, table in toml_tables(self._files.text(file)):
                if path == ["registry"]:
                    entries.insert(0, ({"prefix": table.get("location", ""), **table}, []))
                elif path == ["registry", "mirror"] and entries:
                    entries[0][1].append(table)
        name = f"{image.registry}/{image.repository}"
        fitting = [entry for entry in entries if f"{name}/".startswith(f"{entry[0]['prefix']}/")]
        if not fitting:
            return self._plain_endpoints(image.registry, image)
        registry, mirrors = max(fitting, key=lambda entry: len(entry[0]["prefix"]))
        endpoints = []
        for place in (*mirrors, registry):
            moved = (place.get("location") or registry["prefix"]) + name[len(registry["prefix"]) :]
            server, _slash, repository = moved.partition("/")
            own = Image(server, repository, image.version)
            endpoints += self._plain_endpoints(server, own, place.get("insecure") is True)
        return endpoints

    def _of_docker(self, image: Image) -> List[Endpoint]:
        config, unit = _json(self._files.text("/etc/docker/daemon.json")), self._unit_text()
        mirrors = [*config.get("registry-mirrors", ()), *re.findall(r"--registry-mirror[= ]([^\s\"]+)", unit)]
        insecure = [*config.get("insecure-registries", ()), *re.findall(r"--insecure-registry[= ]([^\s\"]+)", unit)]

        def is_insecure(server: str) -> bool:
            networks = ",".join(entry for entry in insecure if re.search(r"/\d+$", entry))
            return server in map(web.server_of, insecure) or web.is_exempt(urlsplit(f"//{server}"), networks, True)

        endpoints = []
        for url in mirrors if image.registry == HUB else ():
            trust = self._plain_endpoints(web.server_of(url), image, is_insecure(web.server_of(url)))[0].trust
            endpoints.append(Endpoint(f"{url.rstrip('/')}/v2", image, trust))
        return endpoints + self._plain_endpoints(image.registry, image, is_insecure(image.registry))

    def endpoints(self, image: Image, options: Sequence[str]) -> List[Endpoint]:
        if self._daemon == "containerd":
            return list(dict.fromkeys(self._of_containerd(image, options)))
        return self._of_crio(image) if self._daemon == "crio" else self._of_docker(image)

    # Who it is.

    def _logins(self) -> Iterator[Tuple[str, str]]:
        """Yield each server for which the tool has credentials. They are empty where only a helper knows them."""
        if self._tool == "crictl" and self._daemon == "containerd":
            for path, table in self._containerd_tables():
                if path[3:4] == ["configs"] and path[5:] == ["auth"]:
                    pair = web.basic(table["username"], table.get("password", "")) if "username" in table else ""
                    yield path[4], pair or (f"Basic {table['auth']}" if table.get("auth") else "")
            return
        own = os.path.join(self._environment.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"), "config.json")
        for file in ["/etc/crio/config.json", own] if self._daemon == "crio" else [] if self._tool == "ctr" else [own]:
            config = _json(self._files.text(file))
            yield from ((server, "") for server in config.get("credHelpers", ()))
            for server, entry in config.get("auths", {}).items():
                yield server, f"Basic {entry['auth']}" if entry.get("auth") else ""

    def _login_for(self, endpoint: Endpoint) -> Optional[str]:
        server = web.server_of(endpoint.url)
        names = (HUB, HUB_SERVER, f"index.{HUB}") if server == HUB_SERVER else (server,)
        return next((login for name, login in self._logins() if web.server_of(name) in names), None)

    # Asking.

    def _with_token(self, challenge: str, endpoint: Endpoint, way: Way, login: Optional[str]) -> str:
        """https://distribution.github.io/distribution/spec/auth/token/"""
        fields = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
        query = {"scope": f"repository:{endpoint.image.repository}:pull", "service": fields.get("service", "")}
        realm = fields.get("realm", "")
        url = f"{realm}{'&' if '?' in realm else '?'}{urlencode(query)}"
        reply = web.ask(url, way, {"Authorization": login} if login else {}, "GET")
        if reply.status in (401, 403):
            raise Failure("denied", url, f"no token for {endpoint.image.repository}: {reply.status}", reply.proxy)
        granted = _json(reply.body.decode("utf-8", "replace"))
        token = granted.get("token") or granted.get("access_token")
        if reply.status != 200 or not isinstance(token, str):
            raise Failure("inconclusive", url, f"it gives no token: {reply.status}", reply.proxy)
        return f"Bearer {token}"

    def _manifest(self, endpoint: Endpoint, login: Optional[str]) -> Reply:
        way = Way(web.proxies_of_go(self._environment), endpoint.trust)
        url = f"{endpoint.url}/{endpoint.image.repository}/manifests/{endpoint.image.version}{endpoint.query}"
        headers = {"Accept": f"{MANIFESTS}, */*", **dict(endpoint.headers)}
        reply = web.ask(url, way, headers)
        if reply.status != 401:
            return reply
        # A registry may redirect to another, which then has no claim to the first one's credentials.
        login = login if web.server_of(reply.url) == web.server_of(url) else None
        challenge = reply.headers.get("WWW-Authenticate", "")
        if challenge.lower().startswith("bearer"):
            login = self._with_token(challenge, endpoint, way, login)
        return web.ask(reply.url, way, {"Accept": headers["Accept"], "Authorization": login}) if login else reply

    def image_asked_for(self, reference: str) -> Image:
        """ctr does not complete a name as the other tools do. It takes any first part for the registry."""
        first, slash, rest = reference.partition("/")
        if self._tool != "ctr" or not slash or image_named(reference).registry == first:
            return image_named(reference)
        return image_named(f"localhost/{rest}")._replace(registry=first)

    def failures(self, image: Image, options: Sequence[str]) -> List[Failure]:
        """Return what went wrong at each place, or nothing if one has the image."""
        by_server: Dict[str, List[Failure]] = {}
        for endpoint in self.endpoints(image, options):
            login = self._login_for(endpoint)
            try:
                web.require_success(self._manifest(endpoint, login))
                return []
            except Failure as failure:
                if failure.outcome == "denied" and (login == "" or {"--user", "-u", "--creds"} & set(options)):
                    failure.doubt = "the run has credentials that the probe cannot use"
                by_server.setdefault(endpoint.url.partition("://")[2], []).append(failure)
        # Of a server that may speak either protocol, the one that it does speak tells more.
        return [
            min(own, key=lambda failure: failure.outcome in ("unreachable", "inconclusive"))
            for own in by_server.values()
        ]


def image_failures(runtime: Runtime, image: str, options: Sequence[str] = (), is_forced: bool = False) -> List[Failure]:
    if image_named(image) in (runtime.present or ()) and not is_forced:
        return []
    failures = runtime.failures(runtime.image_asked_for(image), options)
    for failure in failures if runtime.present is None and not is_forced else ():
        failure.doubt = "the host's images cannot be listed, so it may have this one"
    return failures
