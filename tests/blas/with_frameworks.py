"""Products in PyTorch and CuPy, for a run under the preload. It prints each one's fate."""

import importlib.util

import torch

N = 3072
a, b, c = (torch.randn(N, N, dtype=torch.float64, device="cuda") for _ in range(3))


def expect(name, got, left, right, more=0):
    """The reference is a product with a vector, which is not a GEMM."""
    wide = torch.promote_types(got.dtype, torch.float64)
    x = torch.randn(got.shape[-1], dtype=wide, device="cuda")
    want = left.to(wide).mv(right.to(wide).mv(x)) + (more.mv(x) if torch.is_tensor(more) else 0)
    error = (got.to(wide).mv(x) - want).norm() / want.norm()
    assert error < 200 * torch.finfo(got.dtype).eps, (name, error)
    print(name, "is right")


# First, so that the preload's own start falls inside a capture.
stream = torch.cuda.Stream()
torch.cuda.synchronize()
with torch.cuda.stream(stream):
    a[:8] @ b[:, :8]
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph, stream=stream):
    captured = a @ b
a.mul_(2)
graph.replay()
expect("a graph", captured, a, b)

expect("a @ b", a @ b, a, b)
expect("addmm", torch.addmm(c, a, b, beta=-0.5, alpha=3), 3 * a, b, -0.5 * c)
expect("transposed", a.T @ b.T, a.T, b.T)
expect("sliced", a[1:, 3:] @ b[3:, 5:], a[1:, 3:], b[3:, 5:])
expect("batched", torch.bmm(torch.stack([a, c]), torch.stack([b, a]))[1], c, a)
expect("f32", a.float() @ b.float(), a.float(), b.float())
expect("a bias", torch.nn.functional.linear(a, b, c[0]), a, b.T, c[0].repeat(N, 1))
z, w = torch.complex(a, c), torch.complex(b, a)
expect("c128", z.mH @ w, z.mH, w)
expect("c64", z.cfloat() @ w.cfloat(), z.cfloat(), w.cfloat())

torch.cuda.synchronize()
with torch.cuda.stream(stream):
    torch.cuda._sleep(10**8)
    late = a + 1
    expect("a stream", late @ b, late, b)
torch.cuda.synchronize()

torch.backends.cuda.matmul.allow_tf32 = True
a.float() @ b.float()  # which must be passed on

if importlib.util.find_spec("cupy"):
    import cupy

    expect("CuPy", torch.as_tensor(cupy.asarray(a) @ cupy.asarray(b), device="cuda"), a, b)
