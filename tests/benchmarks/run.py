"""Measure speed: `python tests/benchmarks/run.py [NAME...]`."""

import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from ratios import RATIOS
from scaling import SCALING, measure
from threadpoolctl import threadpool_limits

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    known = [*RATIOS, *SCALING]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        if name in RATIOS:
            benchmark, goal = RATIOS[name]
            with threadpool_limits(1):
                ours, theirs = benchmark()
            ratio = f"{theirs / ours:,.2f}× (goal {goal:,}×)"
            print(f"{name}: {ours:.4g} s against {theirs:.4g} s, {ratio}", flush=True)
        else:
            for rows in (10_000, 100_000):
                seconds, megabytes = measure(SCALING[name], rows)
                print(f"{name}, {rows:,} rows: {seconds:.3g} s, {megabytes:.0f} MB", flush=True)
