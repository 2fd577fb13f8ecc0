"""Shared code knows no word of either game, and only one module uses Numba."""

import ast
import re
from pathlib import Path

import balance

PACKAGE = Path(balance.__file__).parent
GAME_WORDS = re.compile(
    r"(?<![a-z])(colon(y|ies)|kingdoms?|minecolonies|wayward|raid(s|ers?)?|hordes?|guards?|citizens?|civilians?"
    r"|nights?|battles?|lairs?|hero(es)?|monsters?|castles?|bount(y|ies)|won_at)(?![a-z])",
    re.IGNORECASE,
)
DOCUMENTED_NAMES = re.compile(
    "|".join(
        [
            r"raid-balance|games with raids",  # the product
            r"--colony|\bcolony(?=[=:,)]| is None)|\"colony\": colony|ColonyId",  # the option that chooses a case
            r"\.raids\b|def raids|raids:|[\"`]raids(\.csv)?[\"`]",  # the table `raids`
            r"DEFAULT_PRESET = .*|>>> load\(.*",  # the default scenario, and the example that loads one
        ]
    )
)


def shared_files():
    files = (path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyi", ".html", ".js", ".css"))
    return [path for path in files if path.relative_to(PACKAGE).parts[0] not in ("games", "plots")]


def without_help(source):
    """Blank the command line's help, which gives examples from the built-in games, and its default scenario."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == "help":
            node.value = ast.Constant("")
        elif isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            node.body[0] = ast.Pass()
    return ast.unparse(tree).replace("'", '"').replace('="colony"', "")


def test_shared_code_has_no_word_of_either_game():
    found = []
    for path in shared_files():
        text = path.read_text("utf-8")
        for line in (without_help(text) if path.parent.name == "cli" else text).splitlines():
            if word := GAME_WORDS.search(DOCUMENTED_NAMES.sub("", line)):
                found.append(f"{path.relative_to(PACKAGE)}: {word[0]} in {line.strip()[:200]}")
    assert found == []


def test_only_the_backend_imports_numba():
    importing = re.compile(r"^\s*(from|import) numba\b", re.MULTILINE)
    users = [path.name for path in PACKAGE.rglob("*.py") if importing.search(path.read_text("utf-8"))]
    assert users == ["numba_backend.py"]
