// Reports the route that the preload plans for a stream that owns a part of an H100.
#include "../../blas/gpu/gain.hpp"

namespace {

using Gemm = gemmlab::Gemm<double>;

gemmlab::Fields routes() {
  constexpr int kSide = 4096;
  const Gemm large{kSide, kSide, kSide, 1, 0, nullptr, nullptr, nullptr, kSide, kSide, kSide};
  gemmlab::Fields found;
  for (const int multiprocessors : {16, 64, 132}) {
    const gemmlab::blas::Route route = gemmlab::blas::gainful_route_for<double>(
        {large.described(), {}, false, SIZE_MAX, multiprocessors}, 1);
    found.emplace_back(std::to_string(multiprocessors),
                       route.refusal != nullptr ? route.refusal : route.name);
  }
  return found;
}

__global__ void one_entry(Gemm g) { g.c_at(0, 0) = g.a_at(0, 0) * g.b_at(0, 0); }

// The plan needs only a kernel of this name, and the real one takes long to compile.
const gemmlab::Variant<Gemm> stand_in{
    {.name = "matmul_ozaki"}, [](const gemmlab::Shape&, const gemmlab::Params&) {
      const auto run = [](const Gemm& g, hipStream_t stream) { one_entry<<<1, 1, 0, stream>>>(g); };
      return gemmlab::Launch<Gemm>{run, routes};
    }};

}  // namespace
