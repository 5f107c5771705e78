"""No binary or module, built or installed, searches the current directory for libraries."""

import re
import subprocess
from pathlib import Path

from launch import Job


def is_elf_file(path):
    if path.is_symlink() or not path.is_file() or "CMakeFiles" in path.parts:
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def read_search_path(binary):
    """The entries of DT_RPATH and DT_RUNPATH."""
    dynamic_section = subprocess.check_output(["readelf", "--dynamic", "--wide", binary], text=True, timeout=60)
    paths = re.findall(r"\((?:RPATH|RUNPATH)\).*?\[(.*)\]", dynamic_section)
    return [entry for path in paths for entry in path.split(":")]


def test_no_search_path_has_an_empty_or_relative_entry(fabmark):
    build_directory = fabmark.built(".")
    Job(["cmake", "--install", build_directory, "--prefix", "installed"]).finish().expect(0)
    # The build tree includes the installed Python module, and pip's own build tree has the built one.
    trees = [build_directory, build_directory.with_name(f"{fabmark.library}-pip"), Path("installed")]
    binaries = [path for tree in trees for path in tree.rglob("*") if is_elf_file(path)]
    assert {fabmark.program, Path("installed/bin/fabmark")} <= set(binaries)
    relative_entries = [
        (binary, entry)
        for binary in binaries
        for entry in read_search_path(binary)
        if not entry.startswith(("/", "$ORIGIN"))
    ]
    assert relative_entries == []
