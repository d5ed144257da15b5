"""Times one case in one library, in this fresh process, after the imports."""

import hashlib
import importlib
import json
import sys
import time
import warnings
from math import gcd

import cases


def peak_megabytes():
    try:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
    except OSError:  # not Linux
        return float("nan")


def main(library, name):
    warnings.simplefilter("ignore")
    lib = importlib.import_module(library)
    if library == "diceodds":
        lib.calc, lib.shattered  # noqa: B018  (the package imports its parts on first use)
    known = {name: case.ways for name, case in cases.CASES.items()} | cases.LARGE_SUMS
    work = known[name][library] if name in known else cases.calc(name)
    before, start = peak_megabytes(), time.perf_counter()
    if name in known:
        items = list(work(lib))
    else:
        with lib.budget(100):
            items = list(work(lib))
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    common, digest = gcd(*(weight for _, weight in items)), hashlib.sha256()
    for outcome, weight in sorted(item for item in items if item[1]):
        digest.update(f"{int(outcome)}:{weight // common:x};".encode())
    bits = sum((weight // common).bit_length() for _, weight in items)
    found = {"seconds": seconds, "peak": peak, "added": peak - before, "bits": bits}
    print(json.dumps(found | {"digest": digest.hexdigest()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
