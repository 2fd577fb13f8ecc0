"""A gate's verdicts as JUnit XML: a suite a scenario, a case a check."""

from xml.etree import ElementTree

from balance.document.blocks import printable
from balance.studies.gate.report import changes_text, explanation, limit_text, reproduction
from balance.studies.gate.run import GateResult


def to_junit(gate: GateResult) -> bytes:
    """An inconclusive check is skipped, or under `strict` a failure."""
    root = ElementTree.Element("testsuites", name=printable(gate.name))
    for trial in gate.trials:
        name = printable(trial.result.scenario.name)
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for outcome in trial.outcomes:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=f"{outcome.metric.name}: {limit_text(outcome)}"
            )
            if outcome.verdict != "pass":
                tag = "failure" if outcome.verdict == "fail" or gate.strict else "skipped"
                problem = ElementTree.SubElement(
                    case, tag, message=f"{outcome.verdict}: {explanation(outcome)}"
                )
                lines = [explanation(outcome), *changes_text(trial), reproduction(gate, trial).text]
                problem.text = "\n".join(map(printable, lines))
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
