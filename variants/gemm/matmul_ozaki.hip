// Step 7. FP64 and FP32 results from the INT8 tensor cores, by the Ozaki scheme II of Ozaki, Uchino
// and Imamura: scale the operands to long integers, multiply them exactly modulo a few small
// numbers, and rebuild the product by the Chinese remainder theorem. This is not native arithmetic.
// A complex product costs two real ones for each modulus.
// Data that it cannot hold go to the native kernel, and that is decided on the device.
// gemmlab: step=7 backends=cuda arch=sm_90
#include "ozaki/route.hpp"

namespace {

template <class T>
gemmlab::Variant<ozaki::Operands<T>> variant() {
  return {{.name = "matmul_ozaki",
           .summary = "FP64 and FP32 from INT8 tensor cores (Ozaki scheme II), with a guard",
           .limits = {.archs = {"sm_90"}},
           .layouts = tiles::any_order_of_a_and_b()},
          ozaki::make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();
const auto c128 = variant<gemmlab::Complex<double>>();
const auto c64 = variant<gemmlab::Complex<float>>();

}  // namespace
