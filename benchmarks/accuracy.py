"""Prints the worst error of ray casts against a 60-digit reference, by family of rays.

    python benchmarks/accuracy.py [--count 500] [--seed 0] [--gpu]

Exits with status 1 if any answer is wrong.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from checkout import import_checkout


def cast_on_cpu(cases: list[Any]) -> list[Any]:
    return [case.cast() for case in cases]


def gpu_caster() -> Callable[[list[Any]], list[Any]]:
    from analytic_primitives.addon.blender.compat import start_gpu

    start_gpu()
    import gpu

    from support.gpu_casts import cast_on_gpu

    print(gpu.platform.backend_type_get(), gpu.platform.renderer_get(), end="\n\n")
    return cast_on_gpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=500, help="rays in each family")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--gpu", action="store_true", help="the GLSL, through the bpy module")
    options = parser.parse_args()

    import_checkout()
    from support.battery import FAMILIES, FLOAT32, FLOAT64, battery, judge

    precision, cast = (FLOAT32, gpu_caster()) if options.gpu else (FLOAT64, cast_on_cpu)

    print("| Family | Posed | Wrong | Worst distance error | Worst normal error |")
    print("| --- | ---: | ---: | ---: | ---: |")
    faults = []
    for family in FAMILIES:
        questions = battery(family, precision, options.count, options.seed)
        verdicts = list(map(judge, questions, cast([question.case for question in questions])))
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
