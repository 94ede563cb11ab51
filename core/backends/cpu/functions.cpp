// Makes variants of plain C functions. A file of them is compiled as it is, with a few lines added
// that call the two exported functions below, so it needs no C++.
#include <gemmlab/plain/host_call.h>

#include <gemmlab/arguments.hpp>
#include <gemmlab/gemm.hpp>
#include <gemmlab/host.hpp>
#include <gemmlab/plain/values.hpp>

namespace gemmlab {
namespace {

using PlainFunction = void (*)(const GemmlabHostCall*);

// Threads can take rows in turn, through longer pitches, only if A and C are row-major and the
// function takes any number of rows. Otherwise each thread gets a band of rows.
template <class T>
AnyGemm<T, T> share_of(const AnyGemm<T, T>& whole, int thread, int threads, int multiple) {
  if (threads == 1) return whole;
  if (!whole.layout.a_by_columns && !whole.layout.c_by_columns && multiple == 1 &&
      whole.bias.row_stride == 0)
    return host::dealt_rows(whole, thread, threads);
  const auto start_of = [&](int part) {
    return std::min(whole.m,
                    multiple * host::start_of_part(ceil_div(whole.m, multiple), part, threads));
  };
  return rows_of(whole, start_of(thread), start_of(thread + 1) - start_of(thread));
}

// A pointer to each matrix of a batch. The first launch, which is not timed, makes them.
struct Lists {
  void update(const Product& product) {
    if (!c.empty() && c.front() == product.c.start && a.front() == product.a.start &&
        b.front() == product.b.start)
      return;
    *this = {};
    for (int index = 0; index < product.batch_count; ++index) {
      const Product one = product.matrix(index);
      a.push_back(one.a.start);
      b.push_back(one.b.start);
      c.push_back(one.c.start);
    }
  }

  std::vector<void*> a, b, c;
};

template <class T>
Launch<AnyGemm<T, T>> launch_for(PlainFunction function, const Product& planned,
                                 const Params& params) {
  const Shape shape = planned.shape();
  const int threads = params["threads"];
  const int multiple = params[binding::kRowsOfBands];
  if (threads > 1 && multiple == 0)
    throw Declined("it lacks a size or a pitch, so its rows cannot be shared among threads");
  if (threads > 1 && planned.batch_count > 1) throw Declined("a batch is not shared among threads");
  if (std::max({shape.lda, shape.ldb, shape.ldc}) * threads > INT32_MAX)
    throw Declined("its pitches, times the number of threads, do not fit in 32 bits");
  const auto lists = std::make_shared<std::vector<Lists>>(threads);
  return host::team_launch<AnyGemm<T, T>>(threads, [=](const AnyGemm<T, T>& whole, int thread) {
    const AnyGemm<T, T> g = share_of<T>(whole, thread, threads, multiple);
    Lists& own = (*lists)[thread];
    const Product product = g.described();
    own.update(product);
    const auto [stride_a, stride_b, stride_c] = plain::strides_of(g);
    // Casting away const is safe, because the verdict reports any write to an input.
    const GemmlabHostCall call{.m = g.m,
                               .n = g.n,
                               .k = g.k,
                               .lda = g.lda,
                               .ldb = g.ldb,
                               .ldc = g.ldc,
                               .alpha = product.alpha,
                               .beta = product.beta,
                               .A = const_cast<T*>(g.a),
                               .B = const_cast<T*>(g.b),
                               .C = g.c,
                               .bias = g.bias.start,
                               .A_array = static_cast<void*>(own.a.data()),
                               .B_array = static_cast<void*>(own.b.data()),
                               .C_array = static_cast<void*>(own.c.data()),
                               .stride_a = stride_a,
                               .stride_b = stride_b,
                               .stride_c = stride_c,
                               .batch_count = g.batch_count,
                               .has_bias = g.bias.start != nullptr ? 1 : 0,
                               .a_by_columns = g.layout.a_by_columns ? 1 : 0,
                               .b_by_columns = g.layout.b_by_columns ? 1 : 0,
                               .c_by_columns = g.layout.c_by_columns ? 1 : 0,
                               .alpha_imag = product.alpha_imag,
                               .beta_imag = product.beta_imag,
                               .conjugates_a = product.a.is_conjugated ? 1 : 0,
                               .conjugates_b = product.b.is_conjugated ? 1 : 0};
    if (g.m > 0) function(&call);
  });
}

template <class T>
void add_if_named(std::string_view dtype, const VariantInfo& info, PlainFunction function,
                  bool is_told_layout, Module& module) {
  if (dtype != kDtypeName<T>) return;
  const Variant<AnyGemm<T, T>> added(
      info,
      [=](const Product& planned, const Params& params) {
        if (is_told_layout) require_blas_conjugates(planned);
        return launch_for<T>(function, planned, params);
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
                          int is_told_layout, gemmlab::PlainFunction function) {
  using namespace gemmlab;
  VariantInfo info{
      .name = name, .summary = "A plain C function", .host = true, .has_own_activation = true};
  if (needs_c_by_columns != 0) info.layouts = {"ccc", "crc", "rcc", "rrc"};
  Module& module = *static_cast<Module*>(gemmlab_function_module(slot));
  const auto add = [&]<class... Types>(Types... /*elements*/) {
    (add_if_named<Types>(dtype, info, function, is_told_layout != 0, module), ...);
  };
  add(double(), float(), int(), Complex<double>(), Complex<float>());
}
