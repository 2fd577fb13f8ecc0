"""A gate's verdicts as JUnit XML: a suite a scenario, a case a check."""

from xml.etree import ElementTree

from balance.core.formatting import printable
from balance.studies.gate.result import FAULT, GateResult, changes_text, explanation, limit_text, reproduction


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
        for count, fault in enumerate(trial.faults, 1):
            testcase = ElementTree.SubElement(suite, "testcase", classname=name, name=f"{FAULT} {count}")
            ElementTree.SubElement(testcase, "failure", message=printable(fault)).text = printable(fault)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    del root.attrib["skipped"]  # the schema has it only on a suite
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
