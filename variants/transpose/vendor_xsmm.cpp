// The baseline for transposes on the CPU.
// gemmlab: name=vendor role=baseline backends=cpu needs=xsmm
#include <libxsmm.h>

#include "../stack/host_stack.hpp"

namespace {

template <class T>
gemmlab::Variant<gemmlab::Transpose<T>> variant() {
  return {{.name = "vendor", .summary = "LIBXSMM", .host = true},
          [](const gemmlab::Shape& s, const gemmlab::Params& params) {
            return stacks::host_transposes<T>(params, [=](T* to, const T* from) {
              libxsmm_otrans(to, from, sizeof(T), s.m, s.n, s.m, s.n);
            });
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
