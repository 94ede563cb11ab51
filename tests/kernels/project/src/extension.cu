// An extension for PyTorch.
#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

#include "../include/tiles.cuh"

void into(torch::Tensor a, torch::Tensor b, torch::Tensor c) {
  TORCH_CHECK(a.options().dtype() == torch::kFloat32, "a is ", a.options());
  const int m = a.size(0), k = a.size(1), n = b.size(-1);
  flat<float><<<dim3(CEIL_DIV(m, 8), CEIL_DIV(n, 8)), 64, 256, at::cuda::getCurrentCUDAStream()>>>(
      m, n, k, 1, a.data_ptr<float>(), k, reinterpret_cast<float*>(b.data_ptr()), n, 0,
      c.data_ptr<float>(), n);
}

torch::Tensor returned(const torch::Tensor& x, const torch::Tensor& y) {
  auto result = torch::zeros({x.size(0), y.size(1)}, x.options());
  into(x, y, result);
  return result;
}

torch::Tensor reference(torch::Tensor a, torch::Tensor b) { return torch::matmul(a, b); }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("into", &into, py::arg("a"), py::arg("b"), py::arg("c"));
  m.def("returned", &returned);
}
