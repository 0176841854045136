from django import template

from policies.differences import Difference, differences
from policies.engine.summaries import summarize
from policies.intents import in_written_order
from policies.trials import Offer, PolicyReport, Trial
from policies.yaml_source import to_yaml

register = template.Library()


@register.filter
def definition(report: PolicyReport) -> str:
    written = in_written_order(report.rule.source)
    return to_yaml({key: part for key, part in written.items() if key not in ("key", "sentence", "tests")}).rstrip()


@register.filter
def call(trial: Trial) -> str:
    return summarize(trial.case.effects, trial.call["input"])


@register.filter
def edit(offer: Offer, report: PolicyReport) -> list[Difference]:
    return differences([dict(report.rule.source)], [offer.fix.policy])
