"""Measure the product's speed beside Mesa's. Exits with 1 if their outcomes disagree."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer runs and repeats, and no cold compile")
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument("--million", action="store_true", help="also time 100,000 and 1,000,000 towns")
    parser.add_argument("--against", metavar="COMMIT", help="only compare CPU time with a commit's")
    parser.add_argument("--own", action="store_true", help="only time games of the kinds that users write")
    parser.add_argument(
        "--explore", action="store_true", help="only time the live page, from a move to its answer"
    )
    options = parser.parse_args()

    if options.against or options.own or options.explore:
        from benchmarks import explore, history, own_games

        if options.explore:
            title, found = "Seconds from a move on the live page", explore.measure(3 if options.quick else 9)
        elif options.own:
            title, found = "Users' games", vars(own_games.measure(repeats=1 if options.quick else 3))
        else:
            title = f"CPU time against {options.against}, as a ratio"
            found = dict(history.against(options.against, options.quick))
        spreads = {name: one for name, one in found.items() if one}
        lines = [f"{name}: {one.median:.2f} ({one.low:.2f}–{one.high:.2f})" for name, one in spreads.items()]
        as_json = json.dumps({name: asdict(one) for name, one in spreads.items()}, indent=2)
        print(as_json if options.json else "\n".join([title, *lines]))
        return 0

    from benchmarks.suite import FULL, QUICK, measure
    from benchmarks.text import as_text

    figures = measure(QUICK if options.quick else FULL, large_runs=options.million)
    disagreements = figures.disagreements()
    as_json = json.dumps(asdict(figures) | {"disagreements": disagreements}, indent=2)
    print(as_json if options.json else as_text(figures))
    if disagreements:
        print(f"The product and Mesa disagree on: {', '.join(disagreements)}.", file=sys.stderr)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parent.parent)  # where the `benchmarks` package is
    sys.exit(main())
