"""Prints the worst error of the CPU's ray casts against a 60-digit reference, by family of rays.

    python benchmarks/accuracy.py [--count 500] [--seed 0]

Exits with status 1 if any answer is wrong.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from checkout import import_checkout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=500, help="rays in each family")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    import_checkout()
    from support.battery import FAMILIES, FLOAT64, battery, judge

    print("| Family | Posed | Wrong | Worst distance error | Worst normal error |")
    print("| --- | ---: | ---: | ---: | ---: |")
    faults = []
    for family in FAMILIES:
        questions = battery(family, FLOAT64, options.count, options.seed)
        verdicts = [judge(question, question.case.cast()) for question in questions]
        wrong = [(q.case, v.fault) for q, v in zip(questions, verdicts, strict=True) if v.fault]
        posed = sum(question.is_posed for question in questions) / len(questions)
        distance = max(verdict.distance_error for verdict in verdicts)
        normal = max(verdict.normal_error for verdict in verdicts)
        print(f"| {family} | {posed:.0%} | {len(wrong)} | {distance:.0e} | {normal:.0e} |")
        faults += wrong
    for case, fault in faults:
        print(f"{case}: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
