from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.serving.forecast import ServingForecast, serving_forecast
from ..._base.errors import Unknown
from ..._kube.approver import chart
from ..._kube.documents import Invalid
from ..._model.check import Results, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.planned import Approver
from ..._model.run import Run
from .advice import narrowest, settings_for, where
from .common import about, approver_doubt, approver_of, csr_check


def _fix(forecast: ServingForecast, approver: Approver, error: Invalid) -> str:
    name = str(error).partition(" ")[0]
    exact = narrowest(list(forecast.asks.values())) if forecast.asks else {}
    if name not in exact:
        return "Correct that value."
    return (
        f"Correct it. To allow exactly these nodes, {where(approver)}:\n{settings_for(approver, {name: exact[name]})}"
    )


def _ignored(approver: Approver) -> Iterator[Finding]:
    spellings = {name.lower(): name for name in chart.SETTINGS}
    for given, value in (approver.values or {}).items():
        meant = spellings.get(str(given).lower().replace("_", "").replace("-", ""))
        if meant and meant != given:
            yield Finding(Severity.WARNING, chart.NAME, f"The chart ignores the value {given}.", [], f"Write {meant}.")
        elif meant and value and approver.chart and approver.chart < (since := chart.SETTINGS[meant][1]):
            message = f"Chart {approver.chart} ignores the value {given}."
            yield Finding(Severity.WARNING, chart.NAME, message, [], f"Remove it, or use chart {since} or later.")


@csr_check("csr.approver_settings", "The approver can start with its values, and reads all of them.")
@rests_on(approver_doubt)
def approver_settings(cluster: Cluster, run: Run) -> Results:
    forecast = serving_forecast(cluster, run)
    approver = approver_of(forecast)
    yield from _ignored(approver)
    if isinstance(approver.rules, Invalid):
        severity = Severity.ERROR if approver.from_this_run else Severity.WARNING
        message = "The approver cannot start with its values."
        yield Finding(severity, chart.NAME, message, [str(approver.rules)], _fix(forecast, approver, approver.rules))
    elif isinstance(approver.rules, Unknown):
        yield about(approver.rules, chart.NAME)
    elif isinstance(approver.rules.regex, Unknown):
        yield about(approver.rules.regex, chart.NAME)
