"""How the nodes' names will resolve for the approver's pod."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..._base.errors import Unknown


@dataclass(frozen=True)
class Resolution:
    # What cluster DNS serves by itself: Kubespray's dns_etchosts. A node's own hosts file does not count.
    entries: Mapping[str, Sequence[str]] = field(default_factory=dict)
    search: Sequence[str] = ()
    servers: Sequence[str] = ()
    # As those servers answered a control-plane host. None where they did not.
    answers: Mapping[str, Sequence[str] | None] = field(default_factory=dict)

    def resolve(self, name: str) -> Sequence[str] | Unknown:
        for candidate in (*(f"{name}.{domain}" for domain in self.search), name):
            if candidate.lower() in self.entries:
                return self.entries[candidate.lower()]
        answer = self.answers.get(name)
        if answer is None and ("." in name or self.search):
            return Unknown("no DNS server could be asked whether its name resolves")
        return answer or ()

    @property
    def asked_a_server(self) -> bool:
        return bool(self.servers) and any(answer is not None for answer in self.answers.values())

    def evidence(self) -> str:
        if self.asked_a_server:
            domains = f", with the search domains {', '.join(self.search)}" if self.search else ""
            return f"a control-plane host asked {', '.join(self.servers)}{domains}"
        return "no DNS server could be asked, but a short name with no search domain is rarely in DNS"
