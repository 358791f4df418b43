"""JUnit XML and the HTML page, of a report in which every text from the cluster is hostile."""

import html.parser
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from plugins.plugin_utils._model.finding import Finding, Severity
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._report import html as page
from plugins.plugin_utils._report import junit, text
from plugins.plugin_utils._report.report import COLLECTION, CheckResult, Report, Reported, docs_link
from plugins.plugin_utils._report.waivers import Waiver

HOSTILE = (
    """"'></pre></td><script>document.title='owned'</script><img src=x onerror=document.title='owned'>{{7*7}}]]>"""
)
FINDINGS = (
    Reported(
        "a.error",
        Finding(
            Severity.ERROR, HOSTILE, f"{HOSTILE}\x1b\x00", [HOSTILE, f"so {HOSTILE}"], f"Set:\n  a:\n    - {HOSTILE}"
        ),
    ),
    Reported("a.warning", Finding(Severity.WARNING, "cp1, cp2", "A risk.", ["one", "two"], "Mind it.")),
    Reported("a.waived", Finding(Severity.ERROR, "cp1, cp2", "Known.", [], HOSTILE), Waiver("a.waived", HOSTILE)),
)
OUTCOMES = (
    *(CheckResult(reported.id, "failed") for reported in FINDINGS),
    CheckResult("a.blind", "unknown", f"w1: {HOSTILE}", blocks=True),
    CheckResult("a.doubt", "unknown", "w1: it cannot be reached"),
    CheckResult("a.idle", "not_applicable", HOSTILE),
    CheckResult("a.fine", "passed"),
)
REPORT = Report(
    "preflight",
    Operation("kubespray", "upgrade", HOSTILE, "2.30.0", HOSTILE),
    False,
    OUTCOMES,
    FINDINGS,
    (HOSTILE,),
    "error",
)
PAGE = page.render(REPORT, [HOSTILE, "cp1", "cp2", "w1"], [{"host": HOSTILE, "path": HOSTILE, "days_left": -3}])


class Elements(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.tags and data.strip():
            self.texts.setdefault(self.tags[-1][0], []).append(data)


def require_only_text(document):
    found = Elements(document)
    names = [tag for tag, _attributes in found.tags]
    assert names.count("script") == 1 and "img" not in names and found.texts["title"] == ["belay.k8s preflight: failed"]
    assert not [name for _tag, attributes in found.tags for name in attributes if name.startswith(("src", "on"))]
    links = [(tag, attributes["href"]) for tag, attributes in found.tags if "href" in attributes]
    assert links == [("a", f"{COLLECTION.as_uri()}/{docs_link(reported.id)}") for reported in FINDINGS]
    assert found.texts["pre"] == [f"a:\n  - {HOSTILE}\n"] and found.texts["li"][:2] == [HOSTILE, f"so {HOSTILE}"]
    return found


def test_only_what_stops_the_run_fails_in_junit():
    suite = ElementTree.fromstring(junit.render(REPORT).encode()).find("testsuite")
    kinds = {case.get("name"): [child.tag for child in case] for case in suite}
    assert kinds == {
        "a.error": ["failure"],
        "a.warning": ["system-out"],
        "a.waived": ["system-out"],
        "a.blind": ["error"],
        "a.doubt": ["skipped"],
        "a.idle": ["skipped"],
        "a.fine": [],
    }
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["7", "1", "1", "2"]
    assert suite.find("testcase/failure").get("message") == f"{HOSTILE}\\x1b\\x00"


def test_junit_does_not_blame_a_waived_finding_for_an_unknown_that_stops_the_run():
    outcome = CheckResult("a.waived", "failed", "w1: it cannot be reached", blocks=True)
    report = replace(REPORT, outcomes=(outcome,), findings=FINDINGS[2:])
    (stop,) = ElementTree.fromstring(junit.render(report).encode()).find("testsuite/testcase")
    assert (stop.tag, stop.get("message")) == ("error", outcome.reason)


def test_the_page_opens_with_the_verdict_and_groups_hosts_that_fare_alike():
    found = require_only_text(PAGE)
    assert found.texts["h1"][0].startswith("Preflight FAILED") and found.texts["th"][-3:] == [HOSTILE, "cp1, cp2", "w1"]
    assert [attributes["class"] for tag, attributes in found.tags if tag in ("ol", "ul")] == [
        "chain",
        "evidence",
        "evidence",
    ]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_hostile_names_stay_text_in_a_real_browser(tmp_path):
    # Without its content policy too, which would hide a fault in the escaping.
    (tmp_path / "report.html").write_text(PAGE.replace("Content-Security-Policy", "none"), encoding="utf-8")
    flags = (
        "headless no-sandbox disable-gpu no-first-run disable-background-networking disable-component-update dump-dom"
    )
    argv = ["chromium", *(f"--{flag}" for flag in flags.split()), "--host-resolver-rules=MAP * ~NOTFOUND"]
    argv += [f"--user-data-dir={tmp_path}/profile", (tmp_path / "report.html").as_uri()]
    require_only_text(subprocess.run(argv, capture_output=True, text=True, check=True, timeout=240).stdout)


def test_a_warning_is_not_counted_as_a_failure():
    summary = text.summary(replace(REPORT, outcomes=(OUTCOMES[1], OUTCOMES[-1]), findings=FINDINGS[1:2]))
    assert summary == "Preflight PASSED, with findings. Checks: 1 with warnings, 1 passed."
