"""fabmark's command line, with the Python layers."""

import contextlib
import importlib
import signal
import sys


def main(arguments: list[str]) -> int:
    # UCXX brings its own UCX, and crashes if another has been loaded first.
    line = " ".join(arguments)
    if line.startswith("run") and ("ucxx" in line or "--layer" not in line):
        with contextlib.suppress(ImportError):
            importlib.import_module("ucxx")
    from fabmark._native import run_command_line

    # Python would see Ctrl-C only once the command has returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return run_command_line([sys.executable, "-m", "fabmark"], arguments)


sys.exit(main(sys.argv[1:]))
