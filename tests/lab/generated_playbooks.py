"""Seeded playbooks that use every construct which the rehearsal imitates, and that are safe to run for real."""

from __future__ import annotations

import random

HOSTS = {"a1": ["kube_control_plane", "etcd", "odd"], "a2": ["kube_node"], "a3": ["kube_node", "odd"]}
NAMES = ("red", "green", "blue")
DEFAULTS = {
    "red": 1,
    "green": "g",
    "blue": [1, 2],
    "table": {"one": 1, "two": {"deep": "{{ red }}"}},
    "twice": "{{ green }}{{ green }}",
}
CONDITIONS = (
    "true",
    "false",
    "inventory_hostname == 'a1'",
    "inventory_hostname != 'a2'",
    "'odd' in group_names",
    "'made' in group_names",
    "red | string | length > 1",
    "green | string == 'g'",
    "never_set is defined",
    "fact is defined",
    "last is defined and last is skipped",
    "last is defined and last is failed",
    "last is defined and last is changed",
    "opaque is defined and opaque.stdout | default('') == 'a1'",
    "opaque is defined and opaque.stdout | default('') == 'a1' and false",
    "found is defined and found.stat.exists | default(false)",
    "inventory_hostname == ansible_play_batch[0]",
    "hostvars['a1'].fact is defined",
    "from_vault == 'sealed'",
    "item is defined",
)
VALUES = (
    "{{ red }}",
    "{{ twice }}-{{ inventory_hostname }}",
    "{{ blue | string }}",
    "{{ table.two.deep }}",
    "{{ fact | default('none') }}",
    "{{ hostvars['a3'].fact | default('none') }}",
    "{{ item | default('no item') }}",
    "{{ from_extra }}",
    "{{ from_vault }}",
    "{{ groups.made | default([]) | sort | join('+') }}",
    "{{ opaque.stdout | default('nothing') if opaque is defined else 'unset' }}",
    "{{ lookup('vars', 'green') }}",
    "{{ ansible_play_batch | join }}",
    "plain",
)
FAULTY_VALUES = ("{{ never_set }}", "{{ table.three }}", "{{ blue | first | first | first }}", "{{ table + 1 }}")
LOOPS = ({"loop": ["x", "y"]}, {"with_items": [["x"], "y"]}, {"loop": "{{ [] }}"}, {"loop": "{{ group_names }}"})
TEMPLATE = """{{ red }} {{ green }}
{% for name in table if name != 'two' %}
{{ loop.index }} {{ name }} {{ fact | default('none') }}
{% endfor %}
{% set seen = [] %}{{ seen.append(twice) or '' }}{{ seen | join }}
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self._random, self._numbers = random.Random(seed), iter(range(1, 10_000))
        self.files: dict = {"templates/file.j2": TEMPLATE}
        self._roles: list[str] = []

    def _some(self, share: float) -> bool:
        return self._random.random() < share

    def _pick(self, *choices):
        return self._random.choice(choices)

    def _variables(self) -> dict:
        return {name: f"{name[0]}{next(self._numbers)}" for name in self._random.sample(NAMES[:2], 1)}

    def _keywords(self, can_loop: bool = False) -> dict:
        keywords: dict = {}
        if self._some(0.4):
            keywords["when"] = self._random.sample(CONDITIONS, self._pick(1, 1, 2))
        if self._some(0.2):
            keywords["tags"] = [self._pick("wanted", "wanted", "unwanted", "always")]
        if self._some(0.2):
            keywords["vars"] = self._variables()
        return {**keywords, **self._pick(*LOOPS)} if can_loop and self._some(0.2) else keywords

    def _path(self) -> str:
        return f"{{{{ out }}}}/{{{{ inventory_hostname }}}}-{next(self._numbers)}"

    def _module(self, can_fail: bool) -> dict:
        value, condition = self._pick(*VALUES), self._pick(*CONDITIONS)
        tasks = [
            {"set_fact": {self._pick("fact", "fact", "red", "green"): value}},
            {"set_fact": {"fact": value}, "delegate_to": "a3", "delegate_facts": True},
            {"debug": {"msg": value}, "changed_when": condition, "notify": self._pick("first", "topic")},
            {"copy": {"content": f"<{value}>", "dest": self._path(), "mode": "0644"}, "notify": "first"},
            {"template": {"src": "{{ playbook_dir }}/templates/file.j2", "dest": self._path(), "mode": "0644"}},
            {"command": "echo {{ inventory_hostname }}", "register": "opaque"},
            {
                "stat": {"path": f"{{{{ out }}}}/a1-{self._pick(*range(1, 30))}"},
                "register": "found",
                "delegate_to": "a1",
            },
            {"group_by": {"key": "made"}, "when": self._pick(*CONDITIONS[:5])},
            {"include_vars": "{{ playbook_dir }}/vars/more.yml"},
        ]
        if can_fail:
            tasks = [
                {"assert": {"that": [condition]}},
                {"fail": {"msg": "no"}},
                {"debug": {"msg": self._pick(*FAULTY_VALUES)}},
                {"debug": {"msg": "x"}, "when": "never_set == 1"},
                {"debug": {"msg": "x"}, "loop": "{{ never_set }}"},
                {"command": "test {{ inventory_hostname }} = a1"},
            ]
        task = self._pick(*tasks)
        if "group_by" in task:
            return task
        keywords = self._keywords(can_loop=not {"stat", "command"} & task.keys())
        keywords.update({"register": "last"} if self._some(0.3) else {})
        return {**keywords, **({"run_once": True} if self._some(0.12) and not can_fail else {}), **task}

    def _file(self, depth: int) -> str:
        name = f"tasks/part{next(self._numbers)}.yml"
        self.files[name] = self.tasks(depth + 1, 2)
        return f"{{{{ playbook_dir }}}}/{name}"

    def _role(self, depth: int) -> str:
        if self._roles and self._some(0.4):
            return self._pick(*self._roles)
        name = f"role{next(self._numbers)}"
        self.files[f"roles/{name}/tasks/main.yml"] = self.tasks(depth + 1, 2, is_in_role=True)
        self.files[f"roles/{name}/{self._pick('defaults', 'vars')}/main.yml"] = self._variables()
        self.files[f"roles/{name}/handlers/main.yml"] = [
            {"name": f"of {name}", "listen": "topic", "debug": {"msg": "x"}}
        ]
        if self._roles and self._some(0.4):
            self.files[f"roles/{name}/meta/main.yml"] = {"dependencies": [{"role": self._pick(*self._roles)}]}
        self._roles.append(name)
        return name

    def _entry(self, depth: int, is_in_role: bool) -> dict:
        kind = self._pick(
            *["module"] * 8, "ignored", "flush", *(["rescued", "block", "file", "role"] if depth < 2 else ())
        )
        if kind == "ignored":
            return {**self._module(can_fail=True), "ignore_errors": True}
        if kind == "flush":
            return {"meta": "flush_handlers"}
        if kind == "rescued":
            tasks = [*self.tasks(depth + 1, 1), self._module(can_fail=True), self._module(can_fail=False)]
            # Ansible treats a task that runs once, and a handler, in ways of their own when a block is left early.
            tasks = [{key: task[key] for key in task if key != "run_once"} for task in tasks if "meta" not in task]
            # Tags must not leave out the rescue alone, or the host would fail for good.
            rescue = {**self._module(False), "tags": ["always"]}
            return {"block": tasks, "rescue": [rescue], "always": [self._module(False)], **self._keywords()}
        if kind == "block":
            return {"block": self.tasks(depth + 1, 2), **self._keywords()}
        if kind == "file":
            is_dynamic = self._some(0.6)
            return {"include_tasks" if is_dynamic else "import_tasks": self._file(depth), **self._keywords(is_dynamic)}
        if kind == "role" and not is_in_role and self._some(0.3):
            applied = {"name": self._role(depth), "apply": {"tags": ["{{ item }}"]}}
            return {"include_role": applied, "loop": ["wanted", "unwanted"]}
        if kind == "role" and not is_in_role:
            return {self._pick("include_role", "import_role"): {"name": self._role(depth)}, **self._keywords()}
        return self._module(can_fail=False)

    def tasks(self, depth: int, count: int, is_in_role: bool = False) -> list:
        return [self._entry(depth, is_in_role) for _number in range(count)]

    def plays(self) -> list:
        self.files["vars/more.yml"] = {"green": "included-{{ red }}"}
        handlers = [
            {"name": "first", "set_fact": {"fact": "handled"}, "changed_when": True, "notify": "second"},
            {"name": "second", "debug": {"msg": "{{ green }}"}},
            {"name": "third", "listen": "topic", "debug": {"msg": "heard"}},
        ]
        plays = []
        for hosts, serial in (("all", None), (self._pick("all", "odd", "made:a2"), self._pick(1, 2, "50%"))):
            roles = ["kubespray_defaults", *({"role": self._role(0), **self._keywords()} for _number in range(2))]
            play = {
                "hosts": hosts,
                "gather_facts": False,
                "roles": roles,
                "tasks": self.tasks(0, 7),
                "handlers": handlers,
            }
            plays.append({**play, **({"serial": serial} if serial else {"vars": self._variables()})})
        # The last task may fail for good.
        return [
            *plays,
            {"hosts": "all", "gather_facts": False, "vars": DEFAULTS, "tasks": [self._module(can_fail=True)]},
        ]

    def options(self) -> list[str]:
        return self._pick([], [], ["--limit", "a1,a2"], ["--skip-tags", "unwanted"], ["--tags", "wanted,untagged"])
