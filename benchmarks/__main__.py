"""Time riskbook and print Markdown tables, each target beside its measured ratio.

The peers are R with survival, rms, riskRegression, mice and survey; and pyicare, in the Python 3.12 or later that
ICARE_PYTHON names. A row says so if its peer is absent.
"""

import argparse
import compileall
import time
import traceback
import warnings

import riskbook
from benchmarks import book, checkout, commands, features, peers
from riskbook import InputWarning, progress

PARTS = {
    "usual": peers.usual,
    "large": peers.large,
    "start-up": commands.start_up,
    "features": features.by_size,
    "scaling": features.scaling,
    "designs": features.designs,
    "scorecard": checkout.scorecard,
    "book": book.builds,
    "tests": checkout.tests,
}
EXTRAS = {"formats": commands.formats, "sweep": book.sweep, "sort": features.sort}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"by default {', '.join(PARTS)}; also {', '.join(EXTRAS)}")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS | EXTRAS):
    parser.error(f"there is no part {unknown.pop()}")

# Cache bytecode as installing does, since PYTHONDONTWRITEBYTECODE may be set.
compileall.compile_dir(riskbook.__path__[0], quiet=1)
progress.QUIET_SECONDS = float("inf")
warnings.simplefilter("ignore", InputWarning)
failed = []
for part in parts:
    started = time.monotonic()
    try:
        (PARTS | EXTRAS)[part]()
    except Exception:  # the other parts are still worth having
        traceback.print_exc()
        failed.append(part)
    print(f"\n<!-- {part} took {time.monotonic() - started:.0f} s -->", flush=True)
if failed:
    raise SystemExit(f"These parts failed: {', '.join(failed)}.")
