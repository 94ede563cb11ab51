#!/usr/bin/env python3
"""Runs the commands of a page of the manual, and compares their output with what it shows.

    run_page.py FOLDER_OF_RUNNER PAGE...

A block that opens with ```console is run: each line that starts with "$ " is a command, and the
lines after it are output. Blocks that open with ```console gpu, or in any other way, are not run.
One that opens as ```cpp title="gemm.cu" is first saved under that name.

Each line that is shown must be in the real output, in the same order. Numbers, the width of spaces
and the processor's name may differ, and "..." stands for any text. A command must succeed, unless
the page shows it failing.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.S | re.M)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)
SHOWS_FAILURE = re.compile(r"\b(wrong|failed|crashed|timeout|FAIL|slower)\b|^error:", re.M)


def plain(line):
    line = re.sub(r"^.* \(cpu\)$", "(cpu)", line.strip())
    return " ".join(re.sub(r"[-+]?\d[\d.]*(e[-+]?\d+)?", "#", line).split())


def first_missing(shown, output):
    lines = map(plain, output.splitlines())
    for line in filter(None, map(str.strip, shown.splitlines())):
        pattern = ".*".join(re.escape(plain(part)) for part in line.split("..."))
        if line != "..." and not any(re.fullmatch(pattern, real) for real in lines):
            return line
    return None


def fault_of(command, shown, folder, variables):
    ran = subprocess.run(["bash", "-c", command], cwd=folder, env=variables, text=True,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if ran.returncode != 0 and not SHOWS_FAILURE.search(shown):
        return f"it ended with {ran.returncode}:\n{ran.stdout}"
    missing = first_missing(shown, ran.stdout)
    return missing and f"its output lacks the line\n{missing}\nIt is:\n{ran.stdout}"


def faults_of(page, programs, folder):
    for name in ("configs", "examples", "variants"):
        (folder / name).symlink_to(PROJECT / name)
    variables = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}",
                 "PYTHONPATH": str(programs.parent / "share/gemmlab/python"),
                 "XDG_CACHE_HOME": str(folder / "cache"),
                 "CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": ""}
    commands = 0
    for kind, text in BLOCK.findall(page.read_text()):
        if title := re.search(r'title="([^"]+)"', kind):
            (folder / title[1]).write_text(text)
        parts = COMMAND.split(text)[1:] if kind == "console" else []
        for command, shown in zip(parts[::2], parts[1::2]):
            commands += 1
            if fault := fault_of(command, shown, folder, variables):
                yield f"{page.name}: $ {command}\n{fault}"
    if commands == 0:
        yield f"{page.name} has no command to run"


def main(programs, *pages):
    faults = []
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            faults += faults_of(Path(page), Path(programs).resolve(), Path(folder))
    print("\n".join(faults) or "The pages are true.")
    return bool(faults)


sys.exit(main(*sys.argv[1:]))
