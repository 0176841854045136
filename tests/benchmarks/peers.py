"""The workload's policies for Cedar and for OPA. Neither has unknown values, and the workload has none."""

import json

import cedarpy

from policies.engine.conditions import as_list
from tests.benchmarks import workload


def _policies():
    return {f"{aip['key']}/{policy['key']}": policy["when"] for aip in workload.aips() for policy in aip["policies"]}


class Cedar:
    """Policies and tables are parsed once. An action is one batch, with a request for each effect."""

    def __init__(self):
        self._names = {f"policy{number}": name for number, name in enumerate(_policies())}
        text = "\n".join(
            f"permit(principal, action, resource) when {{ {_cedar(when)} }};" for when in _policies().values()
        )
        tables = {name: workload.table_values(name) for name in workload.TABLES}
        self._policies = cedarpy.PolicySet.from_str(text)
        self._entities = cedarpy.Entities.from_json_str(
            json.dumps([{"uid": {"type": "Zone", "id": "z"}, "attrs": tables, "parents": []}])
        )

    @staticmethod
    def requests(effects):
        fixed = {"principal": 'Agent::"a"', "action": 'Action::"call"', "resource": 'Zone::"z"'}
        return [fixed | {"context": json.dumps(effect)} for effect in effects]

    def evaluate(self, requests):
        return cedarpy.is_authorized_batch(requests, self._policies, self._entities)

    def matching(self, effects):
        results = self.evaluate(self.requests(effects))
        assert not any(result.diagnostics.errors for result in results)
        return {self._names[reason] for result in results for reason in result.diagnostics.reasons}


def _cedar(condition):
    tests = []
    for field, operand in condition.items():
        if field == "not":
            tests.append(f"!({_cedar(operand)})")
            continue
        value = f"context.{field}"
        [(operator, argument)] = operand.items() if isinstance(operand, dict) else [("is", as_list(operand))]
        test = {
            "is": f"{json.dumps(argument)}.contains({value})" if len(argument) > 1 else f'{value} == "{argument[0]}"',
            "in_table": f'resource["{argument}"].contains({value})',
            "not_in_table": f'!resource["{argument}"].contains({value})',
            "glob": f'{value} like "{argument}"',
            "under": f'({value} == "{argument}" || {value} like "{argument}/*")',
        }[operator]
        tests.append(f"context has {field} && {test}")
    return " && ".join(tests)


def rego():
    """A module whose `data.bench.matching` is the set of policies that `input.effects` meets."""
    tables = "\n".join(
        f"{_rego_name(name)} := {{{json.dumps(workload.table_values(name))[1:-1]}}}" for name in workload.TABLES
    )
    rules = "\n".join(
        f'matching contains "{name}" if {{ some e in input.effects; {"; ".join(_rego(when))} }}'
        for name, when in _policies().items()
    )
    return f"package bench\n{tables}\n{rules}\n"


def _rego(condition):
    for field, operand in condition.items():
        if field == "not":
            [test] = _rego(operand)
            yield f"not {test}"
            continue
        value = f"e.{field}"
        [(operator, argument)] = operand.items() if isinstance(operand, dict) else [("is", as_list(operand))]
        yield {
            "is": f"{value} in {json.dumps(argument)}" if len(argument) > 1 else f'{value} == "{argument[0]}"',
            "in_table": f"{value} in {_rego_name(argument)}",
            "not_in_table": f"{value}; not {value} in {_rego_name(argument)}",
            "glob": f'glob.match("{argument}", null, {value})',
            "under": f'startswith(concat("", [{value}, "/"]), "{argument}/")',
        }[operator]


def _rego_name(table):
    return str(table).replace("-", "_")
