"""Prints the worst error of ray casts against a 60-digit reference, by family of rays.

    python benchmarks/accuracy.py [--count 500] [--seed 0] [--gpu [--specialized]]

Exits with status 1 if any answer is wrong.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from checkout import import_checkout


def start_gpu() -> None:
    from analytic_primitives.addon.blender import compat

    compat.start_gpu()
    import gpu

    print(gpu.platform.backend_type_get(), gpu.platform.renderer_get(), end="\n\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=500, help="rays in each family")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--gpu", action="store_true", help="through the bpy module")
    parser.add_argument("--specialized", action="store_true", help="the shaders for one kind")
    options = parser.parse_args()

    import_checkout()
    from support.battery import FAMILIES, FLOAT32, FLOAT64, battery, judge
    from support.cases import Case

    precision, cast = FLOAT64, Case.cast
    if options.gpu:
        start_gpu()
        from support.gpu_checks import cast_on_gpu

        precision, cast = FLOAT32, partial(cast_on_gpu, is_specialized=options.specialized)

    print("| Family | Posed | Wrong | Worst distance error | Worst normal error |")
    print("| --- | ---: | ---: | ---: | ---: |")
    faults = []
    for family in FAMILIES:
        questions = battery(family, precision, options.count, options.seed)
        verdicts = [judge(question, cast(question.case)) for question in questions]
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
