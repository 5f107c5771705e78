"""fabmark under the names of OMB's and IMB's programs."""

import os
import re
import sys
from pathlib import Path

import pytest

from launch import ROOT, Fabmark, Job

MPICH = Fabmark("mpich")
PLANTED_US = 2000


def folder(fabmark=MPICH):
    return fabmark.built("libexec/fabmark")


def run(line, fabmark=MPICH, **how):
    name, *words = line.split()
    return Job(fabmark.command(folder(fabmark) / name, *words, **how)).finish()


def table(outcome):
    rows = [line.split() for line in outcome.expect(0).out.splitlines() if line.strip()[:1] not in "#"]
    return [[cell if cell.isalpha() else float(cell) for cell in row] for row in rows]


def read_back(outcome, *hints):
    return MPICH("show", "-", "--format", "csv", *hints, stdin=outcome.expect(0).out).expect(0).rows


def test_every_program_prints_what_the_reader_takes_for_it():
    programs = sorted(path.name for path in folder().glob("osu_*"))
    assert len(programs) == 78
    broken_in_mpich = {f"osu_{name}_persistent" for name in ("gather", "scatter", "allgather")}
    for program in programs:
        is_sizeless = re.search("barrier|fop|_cas|init|hello", program)
        fabmark = Fabmark("openmpi") if program in broken_in_mpich else MPICH
        outcome = run(
            program
            + ("" if "init" in program or "hello" in program else " -i 2 -x 0")
            + " -m 8:16" * (not is_sizeless),
            fabmark,
        )
        assert outcome.expect(0).out.count("fabmark") == 1, program
        if program == "osu_hello":
            continue
        rows = read_back(outcome, "--ranks", "2")
        assert len(rows) == (1 if is_sizeless else 2), program
        mode = (
            "persistent"
            if "persistent" in program
            else "nonblocking"
            if re.match("osu_i(?!nit)", program)
            else "blocking"
        )
        assert rows[0]["mode"] == mode, program
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("line", "header"),
    [
        ("osu_latency -m 1", "# Size       Avg Latency(us)"),
        ("osu_mbw_mr -m 1 -c", "# Size                  MB/s        Messages/s        Validation"),
        ("osu_bw -m 1 -z25", "# Size      Bandwidth (MB/s) P25 Tail BW(MB/s)"),
        ("osu_barrier -f", "# Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations"),
        ("osu_ibarrier", "# Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)"),
        (
            "IMB-MPI1 Sendrecv -msglog 1",
            "       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]   Mbytes/sec",
        ),
    ],
)
def test_columns_stand_where_the_originals_have_them(line, header):
    lines = run(line).expect(0).out.splitlines()
    assert len(lines[lines.index(header) + 1]) == len(header)


def test_the_reader_gets_the_values_of_the_result_file():
    outcome = run("osu_allreduce -m 64K:128K -f -T mpi_float", env={"FABMARK_OUTPUT": "r.json"})
    for printed, saved in zip(
        read_back(outcome), MPICH("show", "r.json", "--format", "json").json["points"], strict=True
    ):
        assert (printed["benchmark"], int(printed["bytes"])) == ("allreduce", saved["bytes"])
        assert float(printed["time_rank_mean_us"]) == pytest.approx(saved["figures"]["mean_rank_us"], abs=0.0051)
        assert float(printed["time_us"]) == pytest.approx(saved["figures"]["slowest_rank_us"], abs=0.0051)


@pytest.mark.parametrize(
    ("line", "columns"), [("osu_bcast -m 8:8 -f", (2, 1, 3)), ("IMB-MPI1 Bcast -msglog 3:3 -zero_size off", (2, 4, 3))]
)
def test_the_mean_is_over_ranks_of_which_one_is_slow(line, columns):
    (row,) = table(run(line, fault=f"delay bcast 1 8 8 {PLANTED_US}"))
    fastest, mean, slowest = (row[column] for column in columns)
    assert fastest < PLANTED_US / 2 <= mean < slowest
    assert slowest >= PLANTED_US


@pytest.mark.parametrize(
    ("line", "call", "count"),
    [
        ("osu_latency -m 777:777 -i 1234 -x 56", "recv", 1290),
        ("osu_bcast -m 777:777 -i 70000 -x 3", "bcast", 70003),
        ("IMB-MPI1 Bcast -msglen sizes -iter 250", "bcast", 275),
    ],
)
def test_a_count_is_obeyed(line, call, count):
    Path("sizes").write_bytes(b"\xef\xbb\xbf# bytes\r\n777\r\n")
    run(line, fault=f"count {call} 1 777 777").expect(0).says_once(f"counted {count} calls")


@pytest.mark.parametrize(
    ("line", "sizes"),
    [
        ("osu_latency -m 1K:4K", [1024, 2048, 4096]),
        ("osu_latency --message-size=3:13 H H", [3, 6, 12]),
        ("osu_latency -T all -m 4", [1, 2, 4, 4, 4]),
        ("osu_alltoall -M 16 -l", [1, 2, 4, 8]),
        ("osu_bw -m 16:32 -D vect:8:4 -b multiple -W 3", [16, 32]),
        ("osu_latency -m 64:64 -D indx:blocks", [64]),
        ("osu_mbw_mr -V -m 1", [1, 1]),
        ("osu_reduce -k rotate -m 4:4", [4]),
        ("osu_ialltoall -f -t 3 -m 1", [1]),
        ("osu_put_latency -s lock_all -w dynamic -m 1", [1]),
        ("osu_neighbor_alltoall -N cart:1:1 -m 1", [1]),
        ("osu_latency -m 2G:2G -i 1 -x 0", [2**31]),
        ("IMB-MPI1 allREDUCE -msglog 3 -red_data_type double -sync off", [0, 8]),
        ("IMB-MPI1 Bcast Gather -exclude bcast -msglog 1 -root_shift on -off_cache -1 -time 1", [0, 1, 2]),
    ],
)
def test_flags(line, sizes):
    Path("blocks").write_text("# displacement, length\n0, 10\n20, 5\n")
    assert [row[0] for row in table(run(line))] == sizes


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("osu_latency D D", "cannot use GPU memory"),
        ("osu_latency -d rocm", "-d: fabmark has cuda and managed"),
        ("osu_latency -G png", "-G: fabmark cannot honour"),
        ("osu_latency -W 4", "-W: it does not apply"),
        ("osu_mbw_mr -V -W 4", "-W: -V sets the windows"),
        ("osu_bcast -l", "-l: it does not apply"),
        ("osu_latency -m 4K:1K", "-m: the smallest size"),
        ("osu_latency -i ten", "-i: 'ten' is not a whole number"),
        ("osu_latency -Y", "no flag -Y"),
        ("IMB-MPI1 Alreduce", "Allreduce"),
        ("IMB-MPI1 -msglen missing", "-msglen: missing: No such file"),
        ("IMB-MPI1 -thread_level multiple", "-thread_level: fabmark's IMB-MPI1 cannot honour"),
        ("IMB-MPI1 -map 3x2", "-map: 3x2 is not the job's 2 ranks"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(line, cause):
    outcome = run(line).expect(2).says_once(cause)
    assert "Test" not in outcome.out


def test_wrong_data_fails_the_validation():
    outcome = run("osu_latency -c -m 64:128", fault="corrupt recv 1 128 128 7").expect(1).says_once("wrong data")
    assert re.findall(r"^(\d+) .* (\w+)$", outcome.out, re.MULTILINE) == [("64", "Pass"), ("128", "Fail")]


@pytest.mark.parametrize(("part", "tables"), [("MPI1", 19), ("NBC", 13), ("RMA", 26), ("P2P", 5)])
def test_each_part_of_imb_reads_back(fabmark, part, tables):
    outcome = run(f"IMB-{part} -msglog 2:3 -iter 3", fabmark)
    assert outcome.expect(0).out.count("# Benchmarking") == tables
    assert {row["status"] for row in read_back(outcome)} == {"ok"}


@pytest.mark.parametrize("each", [0, 1])
def test_imb_groups(each):
    outcome = run(
        f"IMB-MPI1 PingPong Reduce_scatter -include Biband -multi {each} -map 2x2 -msglog 2:2 -iter 3", ranks=4
    )
    assert "# Group  1:     1    3" in outcome.out
    points = {(row["benchmark"], row["ranks"], row["streams"], row["bytes"]) for row in read_back(outcome)}
    assert points >= {
        ("multi-latency", "4", "1", "4"),
        ("reduce-scatter", "2", "2", "8"),
        ("reduce-scatter", "4", "1", "16"),
    }


def test_imb_takes_the_first_ranks_wherever_they_are(cluster):
    launcher = cluster.launcher("mpich", ["n1", "n1", "n2"])
    run("IMB-MPI1 PingPong -msglog 0 -iter 3", launcher=launcher, env={"FABMARK_OUTPUT": "r.json"}).expect(0)
    assert {row["hosts"] for row in MPICH("show", "r.json", "--format", "csv").rows} == {"1"}


def test_reframes_own_checks_pass():
    reframe = [Path(sys.executable).with_name("reframe"), "-C", ROOT / "tests/reframe/settings.py"]
    command = [*reframe, "-c", ROOT / "tests/reframe/osu_checks.py", "-r", "--exec-policy", "serial"]
    out = Job(command, {"PATH": f"{folder()}:{os.environ['PATH']}", "HOME": str(Path.cwd())}).finish().expect(0).out
    assert "Ran 4/4" in out
    assert len(re.findall(r"P: (latency|bandwidth): \d+\.\d+ ", out)) == 4
