// One form of the 16-bit Hopper kernel, which compiles in seconds.
#include "../../variants/gemm/hopper/half/kernel.hpp"

auto* const kernel = wgmma::matmul_wgmma<gemmlab::BFloat16, 64, 64, true>;
