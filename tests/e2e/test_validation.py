"""Intermittent corruption, injected through PMPI."""

import pytest

from launch import QUICK, Job


@pytest.mark.parametrize(("benchmark", "call"), [("latency", "recv"), ("allreduce", "allreduce"), ("bcast", "bcast")])
def test_one_corrupted_message_in_a_thousand_is_found_by_default(fabmark, benchmark, call):
    outcome = fabmark.run(benchmark, "--sizes", "8", "--no-probes", fault=f"corrupt {call} 1 8 8 3 1000")
    outcome.expect(1).says_once("wrong data", benchmark, "offset 3 ")


def test_osu_latency_with_validation_prints_fail(any_fabmark):
    program = any_fabmark.built("libexec/fabmark/osu_latency")
    command = any_fabmark.command(program, "-c", "-m", "8:32", "-i", "1000", fault="corrupt recv 1 16 16 3 777")
    rows = [line.split() for line in Job(command).finish().expect(1).out.splitlines() if line[:1].isdigit()]
    assert [(row[0], row[-1]) for row in rows] == [("8", "Pass"), ("16", "Fail"), ("32", "Pass")]


@pytest.mark.parametrize("call_index", [2, 7, 13])
def test_validate_all_finds_any_one_corrupted_message(any_fabmark, call_index):
    run = ("latency", "--sizes", "3MiB", "--validate", "all", *QUICK, "--no-probes")
    any_fabmark.run(*run, fault=f"corrupt recv 1 1 4000000 99 {call_index}").expect(1).says_once("offset 99 ")


def test_validated_count_is_the_number_of_validated_messages(any_fabmark):
    for validate in ("sample", "all"):
        run = ("allreduce", "--sizes", "64", "--validate", validate, "--no-probes", "--format", "csv")
        outcome = any_fabmark.run(*run, fault="count allreduce 1 64 64 0").expect(0)
        (row,) = outcome.rows
        call_count = int(outcome.err.partition("counted ")[2].split()[0])
        validated_count = int(row["validated_count"])
        assert validated_count == call_count if validate == "all" else 1000 < validated_count < call_count


def test_validate_all_covers_every_message_of_a_large_window(any_fabmark):
    (row,) = any_fabmark.measure("bandwidth", "--sizes", "1MiB", "--window", "32", "--validate", "all", *QUICK)
    assert int(row["validated_count"]) >= 32 * int(row["operations"])
