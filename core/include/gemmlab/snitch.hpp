// The one header that a kernel for the model of a Snitch cluster needs.
#pragma once

#include <gemmlab/host.hpp>

#include "snitch/core.hpp"

namespace gemmlab::snitch {

// One core's share of C += A * B, row-major. As in Snitch's own kernels, N counts the rows and M
// the columns. A, B and C are addresses in the scratchpad, and the pitches count elements.
struct Arguments {
  Word N, M, K, A, ldA, B, ldB, C, ldC;
};

using Kernel = void (*)(Core& core, const Arguments& arguments);

// How many values each of A, B and C spans.
inline std::array<std::int64_t, 3> spans_of(const Shape& s) {
  return {(s.m - 1) * s.lda + s.k, (s.k - 1) * s.ldb + s.n, (s.m - 1) * s.ldc + s.n};
}

// Runs a kernel on `cores` cores. A, B and C lie one after another in the scratchpad, with a spare
// double after each. All three are copied back, so that the verdict sees any write to them.
inline Cycles run_cluster(Kernel kernel, const Gemm<double>& g, int cores, std::size_t bytes) {
  Scratchpad memory(bytes);
  const std::array<std::int64_t, 3> spans = spans_of(g.described().shape());
  const std::array outside{const_cast<double*>(g.a), const_cast<double*>(g.b), g.c};
  double* const start = memory.values().data();
  const std::array inside{start, start + spans[0] + 1, start + spans[0] + spans[1] + 2};
  for (int i = 0; i < 3; ++i) std::copy_n(outside[i], spans[i], inside[i]);

  Gemm<double> copy = g;
  copy.a = inside[0];
  copy.b = inside[1];
  copy.c = inside[2];

  const auto address = [&](const double* place) {
    return static_cast<Word>(Scratchpad::kStart + (place - start) * sizeof(double));
  };
  const auto word = [](std::int64_t value) { return static_cast<Word>(value); };
  Cycles cycles{.counter = "snitch_model", .modelled = true};
  for (int number = 0; number < std::min(cores, g.m); ++number) {
    const Gemm<double> own = host::dealt_rows(copy, number, cores);
    Core core(memory);
    core.alu(0);  // the cluster's barrier is one instruction
    const Cycle before = core.cycle();
    kernel(core, {word(own.m), word(own.n), word(own.k), address(own.a), word(own.lda),
                  address(own.b), word(own.ldb), address(own.c), word(own.ldc)});
    core.fence();
    cycles.core = std::max(cycles.core, core.cycle() - before);
    core.alu(0);
    cycles.total = std::max(cycles.total, core.cycle());
  }
  cycles.fpu_use = 1.0 * g.m * g.n * g.k / cores / static_cast<double>(cycles.core);

  for (int i = 0; i < 3; ++i) {
    std::copy_n(inside[i], spans[i], outside[i]);
    std::fill_n(inside[i], spans[i], std::nan(""));
  }
  if (!std::ranges::all_of(memory.values(), [](double value) { return std::isnan(value); }))
    throw Fault("it writes to the scratchpad outside A, B and C");
  return cycles;
}

// Registers a kernel:
//   static const gemmlab::snitch::Variant variant{{.name = "mine"}, my_kernel};
class Variant {
 public:
  Variant(VariantInfo info, Kernel kernel, const char* source = GEMMLAB_SOURCE_FILE_) {
    info.params.push_back({"scratchpad_kib", 128});
    info.limits.adds_only = true;
    const gemmlab::Variant<Gemm<double>> added(
        std::move(info),
        [=](const Shape& shape, const Params& params) {
          return launch_for(kernel, shape, params["threads"], params["scratchpad_kib"]);
        },
        source);
  }

 private:
  static Launch<Gemm<double>> launch_for(Kernel kernel, const Shape& shape, int cores, int kib) {
    constexpr int kMostKib = 1 << 20;  // so that its addresses fit in 32 bits
    if (kib > kMostKib) throw Declined("scratchpad_kib is at most 1048576");
    std::int64_t needed = 0;
    for (const std::int64_t span : spans_of(shape)) needed += span + 1;
    if (ceil_div(needed, 128) > kib) {
      throw Declined("A, B and C need " + std::to_string(ceil_div(needed, 128)) +
                     " KiB, and the scratchpad has " + std::to_string(kib) +
                     "; lower the size, or --set scratchpad_kib");
    }
    const auto latest = std::make_shared<Cycles>();
    return {.run =
                [=](const Gemm<double>& g, hipStream_t) {
                  *latest = run_cluster(kernel, g, cores, std::size_t{1024} * kib);
                },
            .cycles = [latest] { return *latest; }};
  }
};

}  // namespace gemmlab::snitch
