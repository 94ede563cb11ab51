// Makes variants of plain C functions. A file of them is compiled as it is, with a few lines added
// that call the two exported functions below, so it needs no C++.
#include <gemmlab/gemm.hpp>
#include <gemmlab/host.hpp>

namespace gemmlab {
namespace {

// N counts the rows of C, and M its columns.
using PlainFunction = void (*)(unsigned n, unsigned m, unsigned k, double* a, unsigned lda,
                               double* b, unsigned ldb, double* c, unsigned ldc);

using Operands = LayoutGemm<double>;

// Threads can take rows in turn, through longer pitches, only if A and C are row-major. In other
// layouts each thread gets a band of rows.
Gemm<double> share_of(const Operands& whole, int thread, int threads) {
  if (!whole.layout.a_by_columns && !whole.layout.c_by_columns)
    return host::dealt_rows(whole.without_layout(), thread, threads);
  const int first = host::start_of_part(whole.m, thread, threads);
  return rows_of(whole, first, host::start_of_part(whole.m, thread + 1, threads) - first)
      .without_layout();
}

Launch<Operands> launch_for(PlainFunction function, const Shape& shape, int threads) {
  if (std::max(shape.lda, shape.ldc) * threads > UINT32_MAX)
    throw Declined("its pitches, times the number of threads, do not fit in 32 bits");
  return host::team_launch<Operands>(threads, [=](const Operands& whole, int thread) {
    const Gemm<double> g = share_of(whole, thread, threads);
    // Casting away const is safe, because the verdict reports any write to an input.
    if (g.m > 0) {
      function(g.m, g.n, g.k, const_cast<double*>(g.a), g.lda, const_cast<double*>(g.b), g.ldb, g.c,
               g.ldc);
    }
  });
}

}  // namespace

// `slot` belongs to the file, and starts as null.
extern "C" GEMMLAB_EXPORT void* gemmlab_function_module(void** slot) {
  if (*slot == nullptr) {
    auto* made = new Module;
    made->backend_name = "cpu";
    *slot = made;
  }
  return *slot;
}

extern "C" GEMMLAB_EXPORT void gemmlab_add_function(void** slot, const char* name,
                                                    PlainFunction function) {
  const Variant<Operands> added(
      {.name = name, .summary = "A plain C function", .limits = {.adds_only = true}, .host = true},
      [=](const Shape& shape, const Params& params) {
        return launch_for(function, shape, params["threads"]);
      },
      "", *static_cast<Module*>(gemmlab_function_module(slot)));
}

}  // namespace gemmlab
