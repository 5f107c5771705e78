"""Times the commands that read results, on usual inputs and on far larger ones."""

import json
import subprocess
from pathlib import Path
from statistics import median

from harness import Fabmark, Setup, save_links, work_in_scratch_folder
from targets import at_least, at_most

FIXTURES = Path(__file__).resolve().parents[1] / "tests/fixtures/logs"
SIZES = [1 << power for power in range(23)]


def made_up_logs() -> dict[str, str]:
    """Whole sweeps with nothing between them, which is the most work for each byte."""
    omb = "# OSU MPI Latency Test v7.4\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)\n"
    omb += "".join(f"{size:<10}{1 + size / 1e4:18.2f}\n" for size in SIZES)
    imb = (FIXTURES / "imb.txt").read_text().split("# Benchmarking")[0]
    for name in ("Allreduce", "Allgather", "Alltoall", "Bcast", "Gather"):
        imb += f"# Benchmarking {name}\n# #processes = 128\n"
        imb += "       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]\n"
        imb += "".join(f"{size:13}{1000:13}" + f"{9 + size / 1e3:13.2f}" * 3 + "\n" for size in SIZES)
    imb += "# All processes entering MPI_Finalize\n"
    noise = "[1,0]<stdout>:north:21:27 [0] NCCL INFO Channel 00/0 : 0[35000] -> 1[f5000] via NET/IB/0\n"
    return {
        "OMB": omb,
        "IMB": imb,
        "nccl-tests": (FIXTURES / "nccl.txt").read_text(),
        "ucx_perftest": (FIXTURES / "ucx.txt").read_text(),
        "OMB in noise": noise * 50 + omb,
    }


def rate_of_reading(text: str, megabytes: int) -> float:
    size = Path("job.log").write_text(text * (megabytes * 10**6 // len(text)))
    command = [str(Setup("openmpi").built("bench/read_time")), "job.log"]
    return size / 1e6 / median(float(subprocess.check_output(command).split()[0]) for _ in range(3))


def seconds(*words: str) -> float:
    outcomes = [Fabmark("openmpi")(*words) for _ in range(3)]
    return median(float(outcome.seconds) for outcome in outcomes if outcome.expect(0))


def repeated_result(points: int) -> list[str]:
    """The standard run again and again, as if at more and more ranks."""
    result = json.loads(Path("standard.json").read_text())
    usual = result["points"]
    result["points"] = [usual[i % len(usual)] | {"ranks": 2 + i // len(usual)} for i in range(points)]
    Path(f"{points}.json").write_text(json.dumps(result, separators=(",", ":")))
    return [f"{points}.json"]


def repeated_log(points: int) -> list[str]:
    text = made_up_logs()["IMB"]
    launches = points // (5 * len(SIZES)) + 1
    Path(f"{points}.log").write_text("".join(text.replace("= 128", f"= {2 + i}") for i in range(launches)))
    return [f"{points}.log"]


def many_logs(count: int) -> list[str]:
    names = [f"job-{number}.log" for number in range(count)]
    for name in names:
        Path(name).write_text(made_up_logs()["IMB"])
    return names


def print_growth(what: str, few: list[str], many: list[str]) -> None:
    for command in ("show", "show --format csv", "show --format json", "show --plot", "explain", "compare", "report"):
        small, large = (
            seconds(
                *command.split(), *files, *{"compare": ["--vs", *files], "report": ["-o", "r.html"]}.get(command, [])
            )
            for files in (few, many)
        )
        at_most(f"{command}, {what}", large / small, 15, detail=f"{small:.2f} s and {large:.2f} s")


def main() -> None:
    work_in_scratch_folder()
    for name, text in made_up_logs().items():
        at_least(
            f"reading 50 MB of {name}",
            rate_of_reading(text, 50),
            100,
            " MB/s",
            f"{rate_of_reading(text, 5):.0f} at 5 MB",
        )
    Setup("openmpi").fabmark("-o", "standard.json")
    for kind, files in (("IMB's logs", repeated_log(100_000)), ("fabmark's files", repeated_result(100_000))):
        at_most(f"comparing 100,000 points of {kind}", seconds("compare", *files, "--vs", *files), 1, " s")
    seconds("report", "standard.json", "-o", "r.html")
    at_most("the report of a standard run", Path("r.html").stat().st_size / 1e6, 1, " MB")

    print("the time for ten times the input")
    print_growth("2,000 and 20,000 points", repeated_result(2000), repeated_result(20_000))
    print_growth("100 and 1,000 logs", many_logs(100), many_logs(1000))
    print_growth("1,024 and 10,240 hosts", *([save_links(f"{n}.json", n, 8, slow_sender=7)] for n in (1024, 10240)))


if __name__ == "__main__":
    main()
