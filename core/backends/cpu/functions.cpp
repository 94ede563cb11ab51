// Makes variants of plain C functions. A file of them is compiled as it is, with a few lines added
// that call the two exported functions below, so it needs no C++.
#include <gemmlab/plain/host_call.h>

#include <gemmlab/arguments.hpp>
#include <gemmlab/gemm.hpp>
#include <gemmlab/host.hpp>

namespace gemmlab {
namespace {

using PlainFunction = void (*)(const GemmlabHostCall*);

// Threads can take rows in turn, through longer pitches, only if A and C are row-major and the
// function takes any number of rows. Otherwise each thread gets a band of rows.
template <class T>
LayoutGemm<T> share_of(const LayoutGemm<T>& whole, int thread, int threads, int multiple) {
  if (threads == 1) return whole;
  if (!whole.layout.a_by_columns && !whole.layout.c_by_columns && multiple == 1)
    return host::dealt_rows(whole, thread, threads);
  const auto start_of = [&](int part) {
    return std::min(whole.m,
                    multiple * host::start_of_part(ceil_div(whole.m, multiple), part, threads));
  };
  return rows_of(whole, start_of(thread), start_of(thread + 1) - start_of(thread));
}

template <class T>
Launch<LayoutGemm<T>> launch_for(PlainFunction function, const Shape& shape, const Params& params) {
  const int threads = params["threads"];
  const int multiple = params[binding::kRowsOfBands];
  if (threads > 1 && multiple == 0)
    throw Declined("it lacks a size or a pitch, so its rows cannot be shared among threads");
  if (std::max({shape.lda, shape.ldb, shape.ldc}) * threads > INT32_MAX)
    throw Declined("its pitches, times the number of threads, do not fit in 32 bits");
  return host::team_launch<LayoutGemm<T>>(threads, [=](const LayoutGemm<T>& whole, int thread) {
    const LayoutGemm<T> g = share_of(whole, thread, threads, multiple);
    // Casting away const is safe, because the verdict reports any write to an input.
    const GemmlabHostCall call{.m = g.m,
                               .n = g.n,
                               .k = g.k,
                               .lda = g.lda,
                               .ldb = g.ldb,
                               .ldc = g.ldc,
                               .alpha = 1.0 * g.alpha,
                               .beta = 1.0 * g.beta,
                               .A = const_cast<T*>(g.a),
                               .B = const_cast<T*>(g.b),
                               .C = g.c,
                               .a_by_columns = g.layout.a_by_columns ? 1 : 0,
                               .b_by_columns = g.layout.b_by_columns ? 1 : 0,
                               .c_by_columns = g.layout.c_by_columns ? 1 : 0};
    if (g.m > 0) function(&call);
  });
}

template <class T>
void add_if_named(std::string_view dtype, const VariantInfo& info, PlainFunction function,
                  Module& module) {
  if (dtype != kDtypeName<T>) return;
  const Variant<LayoutGemm<T>> added(
      info,
      [=](const Shape& shape, const Params& params) {
        return launch_for<T>(function, shape, params);
      },
      "", module);
}

}  // namespace
}  // namespace gemmlab

void* gemmlab_function_module(void** slot) {
  if (*slot == nullptr) {
    auto* made = new gemmlab::Module;
    made->backend_name = "cpu";
    *slot = made;
  }
  return *slot;
}

void gemmlab_add_function(void** slot, const char* name, const char* dtype, int needs_c_by_columns,
                          gemmlab::PlainFunction function) {
  using namespace gemmlab;
  VariantInfo info{.name = name, .summary = "A plain C function", .host = true};
  if (needs_c_by_columns != 0) info.layouts = {"ccc", "crc", "rcc", "rrc"};
  Module& module = *static_cast<Module*>(gemmlab_function_module(slot));
  add_if_named<double>(dtype, info, function, module);
  add_if_named<float>(dtype, info, function, module);
  add_if_named<int>(dtype, info, function, module);
}
