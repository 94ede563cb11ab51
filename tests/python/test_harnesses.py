"""Files in the forms of KernelBench, GPU MODE, LeetGPU and Tensara."""

import importlib.util

import pytest

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")

LEETGPU = """
__global__ void each_entry(const float* A, const float* B, float* C, int M, int N, int K) {
  int row = blockIdx.x, column = blockIdx.y * 32 + threadIdx.x;
  if (column >= K) return;
  float sum = 0;
  for (int i = 0; i < N; ++i) sum += A[row * N + i] * B[i * K + column];
  C[row * K + column] = sum;
}
extern "C" void solve(const float* A, const float* B, float* C, int M, int N, int K) {
  each_entry<<<dim3(M, (K + 31) / 32), 32>>>(A, B, C, M, N, K);
}
void other(const float* A, const float* B, float* C, int M, int N, int K) {
  each_entry<<<dim3(M, (K + 31) / 32), 32>>>(A, B, C, M, N, K);
}"""

EXTENSION = '''from torch.utils.cpp_extension import load_inline
ours = load_inline("ours", "torch::Tensor product(torch::Tensor a, torch::Tensor b);", """
#include <torch/extension.h>
template <class T> __global__ void rows(const T* a, const T* b, T* c, int n, int k) {
  __shared__ T row[256];
  for (int i = threadIdx.x; i < k; i += blockDim.x) row[i] = a[blockIdx.x * k + i];
  __syncthreads();
  T sum = 0;
  for (int i = 0; i < k; ++i) sum += row[i] * b[i * n + threadIdx.x];
  c[blockIdx.x * n + threadIdx.x] = sum;
}
torch::Tensor product(torch::Tensor a, torch::Tensor b) {
  b = b.t().contiguous();
  auto c = torch::empty({a.size(0), b.size(1)}, a.options());
  AT_DISPATCH_FLOATING_TYPES(a.scalar_type(), "rows", [&] {
    rows<<<a.size(0), b.size(1)>>>(a.data_ptr<scalar_t>(), b.data_ptr<scalar_t>(),
                                   c.data_ptr<scalar_t>(), b.size(1), b.size(0));
  });
  return c;
}""", functions=["product"])
'''


def solution(forward, inputs, init="pass", init_inputs="", start=""):
    return f"""import torch
{start}
class ModelNew(torch.nn.Module):
    def __init__(self, k=0, n=0):
        super().__init__()
        {init}
    def forward(self, a, b=None):
        return {forward}
def get_inputs():
    return [{inputs}]
def get_init_inputs():
    return [{init_inputs}]
"""


def test_leetgpus_inner_size_is_n_and_another_function_is_told_its_call(bench):
    results = {r.variant: r for r in bench.run(source=LEETGPU, language="cuda", shapes=(5, 24, 40))}
    assert results["solve"].passed and results["solve"].arguments["N"] == "k"
    assert results["each_entry"].cause == "guessed_launch"
    assert "It would pass with --call 'other(A, B, C, m, k, n)'" in results["other"].reason


@pytest.mark.parametrize("name, inner", [("solve", "N"), ("solve", "K"), ("solution", "K")])
def test_a_python_function_gets_the_sizes_as_it_means_them(judge, name, inner):
    result = judge(f"def {name}(A, B, C, M, N, K):\n    C[:] = A.reshape(M, {inner}) @ B\n")
    assert (result.status, result.dtype) == ("pass", "f32")


def test_symmetric_data_are_so_in_every_launch(judge):
    relies = "def product(a, b):\n    return a.T @ b.T\n"
    for keys in ({"dtype": "f32"}, {"dtype": "i32"}, {"dtype": "c128", "layout": "crr"}):
        assert judge(relies, n=33, symmetric=True, **keys).passed
    assert judge(relies, n=33).status == "wrong"
    assert judge(relies.replace("a.T @ b.T", "b @ a"), n=33, symmetric=True).status == "wrong"


@needs_torch
@pytest.mark.parametrize("forward, inputs, case", [
    ("a @ b", "torch.rand(8, 24), torch.rand(24, 16)", (8, 16, 24, "f32", "rrr")),
    ("a.T @ b", "torch.rand(24, 8).cuda().half(), torch.rand(24, 16)", (8, 16, 24, "f16", "crr")),
    ("a @ b.T", "torch.rand(8, 24), torch.rand(16, 24)", (8, 16, 24, "f32", "rcr")),
    ("torch.bmm(a, b)", "torch.rand(3, 8, 24), torch.rand(3, 24, 16)", (8, 16, 24, "f32", "rrr")),
    ("torch.einsum('bijl,lk->bijk', a, b)", "torch.rand(2, 3, 4, 24), torch.rand(24, 16)",
     (24, 16, 24, "f32", "rrr")),
    ("a @ b.T", "(x := torch.rand(9, 9)) + x.T, x @ x.T", (9, 9, 9, "f32", "rrr"))])
def test_a_kernelbench_product_has_its_files_shape_and_type(bench, forward, inputs, case):
    [r] = bench.run(source=solution(forward, inputs), language="python")
    assert (r.status, r.m, r.n, r.k, r.dtype, r.settings["layout"]) == ("pass", *case)


@needs_torch
def test_a_layer_gets_our_weight_even_if_it_keeps_a_copy(judge):
    layer = solution("torch.relu(a @ self.turned + self.linear.bias) / 2", "torch.rand(8, 32)",
                     "self.linear = torch.nn.Linear(k, n); self.turned = self.linear.weight.T + 0",
                     "32, 32")
    assert judge(layer, activation="fmax(x, 0) / 2").passed
    assert "--activation" in judge(layer).reason
    forgetful = layer.replace(" + self.linear.bias", "")
    assert judge(forgetful, activation="fmax(x, 0) / 2").cause == "wrong_values"


@needs_torch
@pytest.mark.parametrize("forward, inputs", [
    ("torch.softmax(a, 1)", "torch.rand(8, 8)"), ("a * b", "torch.rand(8, 8), 3.0"),
    ("a[:, None] * b", "torch.rand(8), torch.rand(8, 8)")])
def test_other_work_is_told_so(judge, forward, inputs):
    result = judge(solution(forward, inputs))
    assert result.cause == "not_a_product" and "judges a matrix product" in result.reason


@needs_torch
def test_an_inline_extension_is_checked_with_no_gpu_and_its_lines_are_the_files(bench):
    right = solution("ours.product(a, b) if a.is_cuda else a @ b.T",
                     "torch.rand(3, 70), torch.rand(64, 70)", start=EXTENSION)
    racy, broken, beyond = (right.replace("__syncthreads();", other)
                            for other in ("", "no C++", "torch::cumsum(0);"))
    last = {r.source_index: r for r in bench.check(
        source=[right, racy, broken, beyond], language="python", inputs="uniform")}
    assert [r.cause for r in last.values()] == [None, "race", "compile_error", "unsupported"]
    assert last[0].emulated and ".py:7" in last[1].reason and ".py:8" in last[2].reason


@needs_torch
@pytest.mark.parametrize("body, dtype", [
    ("a, b = data\n    return a @ b", "f16"),
    ("a, b, c = data\n    c[...] = a @ b\n    return c", "f16"),
    ("""a, b, of_a, of_b, c = data
    a = a.float() * of_a.repeat_interleave(128, 1)
    b = b.float() * of_b.repeat_interleave(128, 0).repeat_interleave(128, 1)
    return (a @ b.T).bfloat16()""", "e4m3fnuz")])
def test_a_gpu_mode_submission_gets_its_problems_tuple(judge, body, dtype):
    result = judge("from task import input_t, output_t\n"
                   f"def custom_kernel(data: input_t) -> output_t:\n    {body}\n",
                   shapes=(64, 384, 256))
    assert (result.status, result.dtype) == ("pass", dtype)
