"""The report as report.json. It may gain keys; any other change needs a new format number."""

from __future__ import annotations

import json

from .report import Report, docs_link

FORMAT = 1


def render(report: Report) -> str:
    operation = report.operation
    document = {
        "format": FORMAT,
        "status": report.status,
        "stage": report.stage,
        "stopped": report.stops_the_run,
        "cluster": report.about.name,
        "inventory": report.about.inventory,
        "present_versions": report.about.present_versions,
        "target_version": report.about.target_version,
        "installer": operation.installer,
        "release": operation.release or None,
        "release_source": operation.release_source or None,
        "operation": operation.name,
        "operation_source": operation.name_source or None,
        "first_install": report.first_install,
        "notes": report.notes,
        "checks": [
            {
                "id": outcome.id,
                "status": outcome.status,
                "reason": outcome.reason,
                "waived": outcome.waived,
                "blocks": outcome.id in report.blocking_ids,
                "docs": docs_link(outcome.id),
            }
            for outcome in report.outcomes
        ],
        "findings": [
            {
                **reported.as_result(),
                "waived": reported.waiver is not None,
                "waiver_reason": reported.waiver and reported.waiver.reason,
                "docs": docs_link(reported.id),
            }
            for reported in report.findings
        ],
    }
    return json.dumps(document, indent=2) + "\n"
