"""A report, in the ways that tests look at it. A check is named by its id, or by what follows the family."""

import contextlib
import re
import sys
from unittest import mock

import yaml

from plugins.plugin_utils._base.errors import known
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._model.check import select


def pasted(fix, index=-1):
    """Return the settings that a fix gives to paste."""
    return yaml.safe_load(re.findall(r"(?:^ .*\n?)+", fix, re.MULTILINE)[index])


def _short(check_id):
    return check_id.partition(".")[2]


class Result:
    def __init__(self, report):
        self.report = report
        self.findings = [reported.finding for reported in report.findings]
        self.found = {(_short(reported.id), reported.finding.severity.value) for reported in report.findings}
        self.reasons = {_short(check.id): check.reason for check in report.outcomes if check.status == "unknown"}
        self.unknown = set(self.reasons)

    def status(self, name):
        return next(check.status for check in self.report.outcomes if name in (check.id, _short(check.id)))

    def of(self, name):
        return [reported.finding for reported in self.report.findings if name in (reported.id, _short(reported.id))]

    def one(self, name, severity):
        """Return this check's only finding."""
        (finding,) = self.of(name)
        assert finding.severity == severity, finding
        return finding

    def only(self, name, severity):
        """Return the report's only finding."""
        assert self.found == {(name, severity)}, self.report.findings
        return self.one(name, severity)

    def is_quiet(self):
        """Require that every check reached a verdict, and that none has more than information."""
        assert [finding for finding in self.findings if finding.severity != "info"] == []
        assert self.reasons == {}
        return True

    def is_clean(self):
        assert self.findings == []
        return self.is_quiet()


def judged_with(analysis, answer, pattern, run):
    """Return the report of these checks when one analysis of the cluster, a function, gives this answer."""
    stage = "verify" if run.operation.name == "verify" else "preflight"
    checks = select([pattern], stage)
    users = [module for name, module in list(sys.modules.items()) if "._checks." in name]
    with contextlib.ExitStack() as patches:
        for module in users:
            if getattr(module, analysis.__name__, None) is analysis:
                patches.enter_context(mock.patch.object(module, analysis.__name__, lambda *_: known(answer)))
        return judge(run.cluster, run, checks, stage=stage)
