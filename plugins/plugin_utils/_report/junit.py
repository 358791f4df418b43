"""The report as JUnit XML: one test case for each check, which fails if the check stops the run."""

from __future__ import annotations

from xml.etree import ElementTree

from .._base.text import printable
from .report import Report, docs_link
from .text import finding_text


def _lines(text: str) -> str:
    """Escape the control characters that XML cannot hold, and keep the line breaks."""
    return "\n".join(map(printable, text.split("\n")))


def render(report: Report) -> str:
    suite = ElementTree.Element("testsuite", name=f"belay.k8s {report.stage}", tests=str(len(report.outcomes)))
    blocking = report.blocking_ids
    for outcome in report.outcomes:
        case = ElementTree.SubElement(suite, "testcase", classname=outcome.id.partition(".")[0], name=outcome.id)
        findings = [reported for reported in report.findings if reported.id == outcome.id]
        details = "\n\n".join(filter(None, [*map(finding_text, findings), outcome.reason]))
        if not findings:
            details += f"\nSee {docs_link(outcome.id)}"
        if outcome.id in blocking:
            cause = next((found.finding for found in report.blocking_findings if found.id == outcome.id), None)
            tag, message = ("failure", cause.message) if cause else ("error", outcome.reason or "")
            ElementTree.SubElement(case, tag, message=printable(message)).text = _lines(details)
            continue
        if outcome.doubts or outcome.status == "not_applicable":  # Neither may look like a pass.
            status = "unknown" if outcome.doubts else outcome.status
            ElementTree.SubElement(case, "skipped", message=printable(f"{status}: {outcome.reason}"))
        if findings:
            ElementTree.SubElement(case, "system-out").text = _lines(details)
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
