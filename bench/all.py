"""Prints every target beside its measured figure, and then those that were missed."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from targets import MET, MISSED

WITH_PEERS = ("peers", "catalogue", "stand_ins", "untuned_runs")
ALONE = (
    *("truth", "scaling", "verdicts", "reading", "probes", "links", "contention"),
    *("coroutines", "python_layers", "untuned_layers", "faults"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="has the folders openmpi and mpich, with OMB and IMB built in each")
    parser.add_argument("--ucxx", help="the python of an environment of the same version, with UCXX")
    options = parser.parse_args()
    scripts: dict[str, list[str]] = {name: [options.peers] for name in WITH_PEERS if options.peers} | {
        name: [] for name in ALONE
    }
    scripts["python_layers"] = ["--ucxx", options.ucxx] if options.ucxx else []
    met, missed, failed = 0, [], []
    for name, arguments in scripts.items():
        print(f"\n== {name} ==", flush=True)
        start, heading = time.monotonic(), ""
        command = [sys.executable, "-u", str(Path(__file__).with_name(f"{name}.py")), *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
            for line in script.stdout or ():
                print(line, end="", flush=True)
                heading = heading if line.startswith(" ") else f", {line.strip()}"
                met += line.startswith(MET)
                missed += [f"  {name}{heading}: {line.removeprefix(MISSED)}"] if line.startswith(MISSED) else []
        print(f"({time.monotonic() - start:.0f} s)")
        failed += [name] if script.returncode != 0 else []
    print(f"\n== {met} met, {len(missed)} missed ==\n{''.join(missed)}")
    left_out = [*(() if options.peers else WITH_PEERS), *(() if options.ucxx else ["UCXX"]), "gpu"]
    print(f"Not run (see docs/measurements.md): {', '.join(left_out)}")
    sys.exit(f"These could not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
