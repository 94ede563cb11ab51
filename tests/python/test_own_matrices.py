"""inputs_from."""

import subprocess
import sys

import numpy
import pytest

import gemmlab
from gemmlab.runner import program

RIGHT = "def product(a, b):\n    return a @ b\n"
RANDOM = numpy.random.default_rng(1)
A, B = RANDOM.random((24, 56)), RANDOM.random((56, 40))


def test_every_way_of_saving_gives_the_same_case(judge, tmp_path):
    numpy.save(tmp_path / "a, by columns.npy", numpy.asfortranarray(A))
    numpy.save(tmp_path / "b.npy", B.astype(">f8"))
    numpy.savez_compressed(tmp_path / "both.npz", B=B, A=A, notes=[1])
    numpy.savez(tmp_path / "layer.npz", w=B, x=A)
    ways = [(A, B), [tmp_path / "a, by columns.npy", tmp_path / "b.npy"], tmp_path / "both.npz",
            f"{tmp_path}/layer.npz:x,{tmp_path}/layer.npz:w"]
    results = [judge(RIGHT, inputs_from=way) for way in ways]
    assert {(r.status, r.m, r.n, r.k, r.dtype) for r in results} == {("pass", 24, 40, 56, "f64")}
    assert len({(r.settings["inputs"], r.checksum) for r in results}) == 1
    assert results[0].checksum == pytest.approx((A @ B).sum())
    assert judge(RIGHT, inputs_from=(A, 2 * B)).settings["inputs"] != results[0].settings["inputs"]


@pytest.mark.parametrize("layout", ["rrr", "ccc"])
@pytest.mark.parametrize("a, b", [(A, B), (A + 2j * A[::-1], B), (numpy.stack([A, 2 * A]), B)])
def test_each_timed_launch_has_the_same_sizes_of_results(judge, tmp_path, layout, a, b):
    seen = tmp_path / "seen"
    result = judge(f"""
        def product(a, b):
            with open({str(seen)!r}, "a") as file:
                print(abs(a @ b).sum(), hash((a @ b).tobytes()), file=file)
            return a @ b""", inputs_from=(a, b), layout=layout)
    launches = [line.split() for line in seen.read_text().splitlines()]
    own = {answer for size, answer in launches if float(size) == pytest.approx(abs(a @ b).sum())}
    assert result.passed and len(own) > len(result.samples_ms)


def test_a_fault_that_only_these_data_show_is_found_and_repeated(bench, tmp_path):
    spoilt = A.copy()
    spoilt[3, 5] = 1234.5
    numpy.savez(tmp_path / "mine.npz", spoilt, B)
    keys = {"source": "def product(a, b):\n    return a @ b + (abs(a) == 1234.5).any()\n",
            "language": "python"}
    bench.assert_right(**keys, inputs_from=(A, B))
    [failure] = (r for r in bench.check(**keys, inputs_from=tmp_path / "mine.npz") if not r.passed)
    assert (failure.cause, failure.m) == ("wrong_values", 24)
    assert subprocess.run(failure.repeat, shell=True, env=gemmlab.runner.environment(),
                          capture_output=True).returncode == 1


@pytest.mark.parametrize("a, dtype, words", [
    (1e6 * A, "f16", "cannot hold"), (6e4 * A, "f16", "could overflow"), (A, "i32", "cannot hold"),
    (1j * A, "f64", "are complex")])
def test_data_that_do_not_suit_the_type_blame_no_kernel(judge, a, dtype, words):
    result = judge(RIGHT, inputs_from=(a, B), dtype=dtype)
    assert result.status == "skipped" and words in result.reason


@pytest.mark.parametrize("keys, words", [
    ({"inputs_from": (A, A)}, r"is \(24, 56\)"), ({"inputs_from": (A * numpy.nan, B)}, "NaN"),
    ({"inputs_from": (A, B), "n": 8}, "decide n, which is 40"),
    ({"inputs_from": "absent.npy"}, "cannot read absent.npy"),
    ({"inputs_from": __file__}, "not a whole .npy")])
def test_bad_matrices_are_refused(judge, keys, words):
    with pytest.raises(gemmlab.InputError, match=words):
        judge(RIGHT, **keys)


def test_a_tuned_config_runs_on_the_same_matrices(bench, tmp_path):
    numpy.savez(tmp_path / "both.npz", A=A, B=B)
    keys = dict(variant="matmul_naive", inputs_from=tmp_path / "both.npz")
    subprocess.run([program(), "tune", "--device=cpu", "--variant=matmul_naive", "--block=8",
                    "--inputs-from=both.npz", "--python", sys.executable], cwd=tmp_path, check=True)
    [tuned] = bench.run(config=tmp_path / "tuned.yaml")
    assert tuned.settings == bench.run(**keys)[0].settings
