"""Runs every GPU test and speed target under the Open MPI on PATH, and writes OUTPUT/summary.txt and a log a step."""

import argparse
import contextlib
import fnmatch
import io
import os
import subprocess
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from gpu_host import ROOT, GpuHost, StepSkippedError
from gpu_targets import TARGET_STEPS
from gpu_tests import FAKE_GPU_STEPS, TEST_STEPS
from targets import MET, MISSED

TOTAL_TIMEOUT_S = 470


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, nargs="?", help="has OMB and nccl-tests, built with CUDA for the same MPI")
    parser.add_argument("--launches", type=int, default=3, help="launches of each side of a target (3)")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="STEP", help="names or shell patterns of steps")
    parser.add_argument("--no-targets", action="store_true", help="run only the tests")
    parser.add_argument("--step-timeout", type=float, default=100, metavar="SECONDS", help="of each step (100)")
    parser.add_argument("--fake-gpu", action="store_true", help="check the installation on a host without a GPU")
    parser.add_argument("--program", type=Path, help="the fabmark to run (build/gpu/bin/fabmark)")
    parser.add_argument("-o", "--output", type=Path, default=Path("gpu-results"), help="a directory (gpu-results)")
    return parser.parse_args()


def run_step(name: str, step: Callable[[GpuHost], None], host: GpuHost) -> tuple[str, str]:
    """Returns the status and the step's part of the summary. The output of its launches goes to NAME.log."""
    start, report, status, cause = time.monotonic(), io.StringIO(), "passed", ""
    with open(f"{name}.log", "w") as log, contextlib.redirect_stderr(log), contextlib.redirect_stdout(report):
        try:
            step(host)
        except StepSkippedError as error:
            status, cause = "skipped", f": {error}"
        except subprocess.TimeoutExpired as error:
            status, cause = "failed", f": timeout; see {name}.log"
            print(*((output or b"").decode(errors="replace") for output in (error.stdout, error.stderr)), file=log)
        except Exception:
            status, cause = "failed", f": see {name}.log"
            traceback.print_exc()
    return status, f"{name}: {status} ({time.monotonic() - start:.0f} s){cause}\n{report.getvalue()}"


def main() -> None:
    options = parse_arguments()
    build_directory = ROOT / "build/gpu"
    default_program = build_directory / ("tests/fabmark_on_pretend_gpu" if options.fake_gpu else "bin/fabmark")
    peers_directory = (options.peers or ROOT / "peers").resolve()
    program = (options.program or default_program).resolve()
    host = GpuHost(build_directory, program, peers_directory, options.fake_gpu, options.launches)
    steps = TEST_STEPS | (FAKE_GPU_STEPS if options.fake_gpu else {}) | ({} if options.no_targets else TARGET_STEPS)
    names = [name for name in steps if any(fnmatch.fnmatch(name, pattern) for pattern in options.only)]
    if not names:
        sys.exit(f"--only matches none of the steps {', '.join(steps)}")
    options.output.mkdir(parents=True, exist_ok=True)
    os.chdir(options.output)

    deadline = time.monotonic() + TOTAL_TIMEOUT_S
    summary, counts = "", Counter[str]()
    for name in names:
        host.deadline = min(deadline, time.monotonic() + options.step_timeout)
        status, report = run_step(name, steps[name], host)
        print(report, end="", flush=True)
        counts[status] += 1
        summary += report
        Path("summary.txt").write_text(summary)
    totals = f"Targets: {summary.count(MET)} met, {summary.count(MISSED)} missed\n"
    totals += f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped\n"
    Path("summary.txt").write_text(summary + totals)
    print(totals, end="")
    sys.exit(1 if counts["failed"] else 0)


if __name__ == "__main__":
    main()
