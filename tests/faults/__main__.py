"""In tests/: python -m faults [NAME]... [--count N] [--seed N]"""

import argparse
import sys
import time

from .campaign import NAMES, conduct


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m faults", description="Runs campaigns of faults.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}. Left out: all.")
    parser.add_argument("--count", type=int, help="The campaign's size. Left out: its full size.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"There is no campaign {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")
    failed = False
    for name in options.names or NAMES:
        began_s = time.process_time()
        tally = conduct(name, options.count, options.seed)
        print(f"{name}: {tally.faults.total()} faults, in {time.process_time() - began_s:.0f} s of CPU")
        for what, count in tally.counts.items():
            print(f"{count:12,} {what}")
        for what, count in tally.faults.items():
            print(f"{count:12,} FAULT: {what}, first at {tally.examples[what]}")
        sys.stdout.flush()
        failed = failed or bool(tally.faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
