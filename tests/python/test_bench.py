"""The calls that a script makes."""

import csv
import io
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy
import pytest

import gemmlab
from gemmlab.runner import program

PROJECT = Path(__file__).resolve().parents[2]
RIGHT = "def product(a, b):\n    return a @ b\n"
IN_C = """void product(const double* A, const double* B, double* C, int n) {
  for (int i = 0; i < n * n; ++i) {
    C[i] = 0;
    for (int l = 0; l < n; ++l) C[i] += A[i / n * n + l] * B[l * n + i % n];
  }
  THEN;
}"""


def test_each_bad_kernel_is_a_result_and_the_next_one_runs(bench):
    endings = {"": None, "C[0] += 1": "wrong_values", "C[n * n] = 0": "out_of_bounds",
               "*(volatile int*)8 = 1": "crash", "for (volatile int x = 1; x;) {}": "timeout",
               "no C at all": "compile_error", "\0": "compile_error", "(void)n": None}
    texts = [IN_C.replace("THEN", ending) for ending in endings]
    results = bench.run(source=[*texts, "int x;"], language="c", n=8, timeout=1)
    assert [result.cause for result in results] == [*endings.values(), "not_a_product"]
    assert [result.source_index for result in results] == list(range(9))
    assert [bool(result.gflops) for result in results] == [r.cause is None for r in results]
    assert re.search(r"\.c:6:\d+: error", results[5].reason)
    assert results[0].source == texts[0] and results[0].vs_vendor > 0


@pytest.mark.parametrize("text, cause, words", [
    ("def product(a, b:\n", "compile_error", "SyntaxError"),
    ("import os\nos.abort()\n", "crash", "signal 6"),
    ("def product(a, b):\n    raise ValueError('k is odd')\n", "runtime_error", "k is odd"),
    ("def vendor(a, b):\n    return a @ b\n", "not_a_product", "is the baseline's"),
    ("def product(a):\n    return a\n", "not_a_product", "fn(a, b)")])
def test_a_lone_bad_kernel_is_a_result_too(judge, text, cause, words):
    result = judge(text)
    assert (result.status, result.cause) == ("failed", cause) and words in result.reason
    assert judge(RIGHT).passed


@pytest.mark.parametrize("keys, words", [
    ({"n": -1}, "n must be"), ({"repetitons": 3}, "did you mean 'repetitions'"),
    ({"kernel": "absent.cu"}, "cannot read absent.cu"), ({"source": RIGHT}, "needs a language"),
    ({"dtype": object()}, "cannot be the value"), ({"device": "tpu"}, "tpu")])
def test_bad_arguments_raise(bench, keys, words):
    with pytest.raises(gemmlab.InputError, match=words):
        bench.run(**keys)


def test_a_call_replaces_the_benchs_sizes_and_takes_numpys_values():
    with gemmlab.Bench(device="cpu", shapes=(4, 5, 6), variant="vendor", repetitions=1) as own:
        results = own.run(n=numpy.arange(8, 10), dtype=[numpy.float32, numpy.dtype("f8")])
    assert {(r.m, r.dtype) for r in results} == {(8, "f32"), (9, "f32"), (8, "f64"), (9, "f64")}


def test_the_worker_is_kept_and_is_renewed_before_it_grows(judge):
    def worker(number):
        return judge(f"import os\nraise OSError(os.getpid())  # {number}").reason.split()[-1]

    workers = [worker(number) for number in range(110)]
    assert 1 < len(set(workers)) <= 3


def test_an_edited_file_is_read_again(bench, tmp_path):
    file = tmp_path / "mine.py"
    for text, status in ((RIGHT, "pass"), (RIGHT.replace("a @ b", "b @ a"), "wrong")):
        file.write_text(text)
        assert [result.status for result in bench.run(kernel=file, n=8)] == [status]


def test_results_make_tables_in_which_text_stays_text(bench, tmp_path):
    results = bench.run(source=[RIGHT, "raise OSError('<script>')"], language="python", n=[8, 9])
    assert "&lt;script&gt;" in results._repr_html_() and "compile_error" in repr(results)
    results.save(tmp_path / "kept.jsonl")
    subprocess.run([program(), "report", "kept.jsonl"], cwd=tmp_path, check=True)
    pytest.importorskip("pandas")
    table = results.to_pandas()
    assert list(table.n) == [8, 9, 8, 9] and list(table["settings.alpha"]) == [1] * 4


def test_assert_right_takes_no_skip_for_a_pass(bench):
    bench.assert_right(source=RIGHT, language="python", n=9)
    with pytest.raises(AssertionError, match=r"wrong \(wrong_values\) at 1x1x1"):
        bench.assert_right(source=RIGHT.replace("a @ b", "a @ b + 1"), language="python", n=9)
    with pytest.raises(AssertionError, match="skipped"):
        bench.assert_right(source=RIGHT, language="python", n=9, alpha=2)


def test_the_command_line_gives_the_cause_too(tmp_path):
    (tmp_path / "bad.c").write_text("void product(const double* A, const double* B, double* C, "
                                    "int n) { no C }")
    ran = subprocess.run([program(), "--device=cpu", "--kernel=bad.c", "--format=csv"],
                         cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 2
    assert [row["cause"] for row in csv.DictReader(io.StringIO(ran.stdout))] == ["compile_error"]


def test_the_manual_and_the_class_know_every_cause_and_field():
    manual = (PROJECT / "docs/records.md").read_text()
    causes = re.findall(r'"(\w+)"', (PROJECT / "core/model/cause.hpp").read_text())
    assert causes and [cause for cause in causes if f"`{cause}`" not in manual] == []
    tables = manual[manual.index("### The case"):manual.index("## Causes")]
    fields = {name for row in re.findall(r"^\| (`.*?`) \|", tables, re.MULTILINE)
              for name in re.findall(r"`(\w+)`", row)}
    assert fields - set(gemmlab.Result.__annotations__) == set()


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_script_leaves_no_process_behind(tmp_path, ending):
    os.mkfifo(tmp_path / "started")
    hangs = ("import os\ndef product(a, b):\n"
             "    with open('started', 'w') as f: print(os.getpid(), os.getppid(), file=f)\n"
             "    while True: pass\n")
    script = subprocess.Popen(
        [sys.executable, "-c", "import gemmlab, signal\n"
         "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
         f"gemmlab.run(source={hangs!r}, language='python', device='cpu', n=8)"],
        cwd=tmp_path, stderr=subprocess.DEVNULL)
    processes = (tmp_path / "started").read_text().split()
    assert len(processes) == 2 and all(map(is_running, processes))
    script.send_signal(ending)
    assert script.wait() == -ending
    deadline = time.monotonic() + 60
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, processes))


def test_a_default_that_only_check_takes_does_not_stop_a_run():
    with gemmlab.Bench(device="cpu", no_access_checks=True) as bench:
        assert bench.run(variant="matmul_naive", n=8)[0].passed


def test_a_large_beta_does_not_overflow_back_to_back(judge):
    result = judge("""
        import numpy
        def product(a, b, c, alpha, beta):
            with numpy.errstate(over="raise"):
                c[:] = alpha * (a @ b) + beta * c""", sustained=0.05, beta=1000, dtype="f32")
    assert result.passed, result.reason


def test_a_function_that_reshapes_its_views_stays_right_back_to_back(judge):
    result = judge("""
        def product(a, b):
            result = a @ b
            b.shape = (-1,)
            return result""", sustained=0.01)
    assert result.passed, result.reason
