// cuBLASLt's one product. Programs change and reuse its descriptors, so each call reads them anew.
// The numbers are those of cublasLt.h.
#include "cublas.hpp"

namespace gemmlab::blas::cublas_lt {
namespace {

constexpr const char* kLibrary = "libcublasLt.";
constexpr Vendor kVendor{
    kLibrary, "cuda", true, cublas::kExecutionFailed, nullptr, cublas::switches_for};

class Descriptor {
 public:
  Descriptor(const char* getter, void* descriptor, const void* caller)
      : get_(reinterpret_cast<Get>(real_function(getter, kLibrary, caller))),
        descriptor_(descriptor) {}

  // A read that fails throws, and the call is then passed on.
  template <class Value>
  [[nodiscard]] Value read(int attribute) const {
    if (const std::optional<Value> value = read_if_known<Value>(attribute)) return *value;
    throw std::runtime_error("an attribute cannot be read");
  }
  // For an attribute that older releases lack.
  template <class Value>
  [[nodiscard]] std::optional<Value> read_if_known(int attribute) const {
    Value value{};
    std::size_t written = 0;
    const bool is_read =
        get_ != nullptr && descriptor_ != nullptr &&
        get_(descriptor_, attribute, static_cast<void*>(&value), sizeof value, &written) == 0;
    return is_read ? std::optional(value) : std::nullopt;
  }

 private:
  using Get = int (*)(void*, int, void*, std::size_t, std::size_t*);
  Get get_;
  void* descriptor_;
};

struct Layout {
  enum : std::uint8_t {
    kType,
    kOrder,
    kRows,
    kColumns,
    kPitch,
    kCount,
    kStride,
    kPlaneOffset,
    kBatchMode
  };
  static constexpr int kByColumns = 0, kByRows = 1;

  explicit Layout(const Descriptor& given)
      : type(given.read<int>(kType)),
        order(given.read<int>(kOrder)),
        count(given.read<int>(kCount)),
        rows(given.read<std::int64_t>(kRows)),
        columns(given.read<std::int64_t>(kColumns)),
        pitch(given.read<std::int64_t>(kPitch)),
        stride(given.read<std::int64_t>(kStride)),
        is_plain((order == kByColumns || order == kByRows) &&
                 given.read<std::int64_t>(kPlaneOffset) == 0 &&
                 given.read_if_known<int>(kBatchMode).value_or(0) == 0) {}

  void transpose() {
    std::swap(rows, columns);
    order = kByColumns + kByRows - order;
  }
  [[nodiscard]] char letter() const { return order == kByColumns ? 'N' : 'T'; }

  bool operator==(const Layout&) const = default;

  int type, order, count;
  std::int64_t rows, columns, pitch, stride;
  bool is_plain;
};

// The attributes of the operation.
enum : std::uint8_t {
  kCompute,
  kScaleType,
  kPointerMode,
  kTransA,
  kTransB,
  kTransC,
  kFillMode,
  kEpilogue,
  kBias,
  kBiasStride = 10,
  kAuxiliary,
  kMultiprocessors = 15,
  kScaleOfA = 17,
  kScaleOfB,
  kScaleOfC,
  kScaleOfD,
  kAmax,
  kBiasType = 26,
  kScaleModeOfA = 31,
  kScaleModeOfB,
  kScaleOut = 36,
  kEmulation = 38
};
constexpr int kPlain = 0, kConjugateTranspose = 2, kWholeMatrix = 2;

struct Operands {
  const void *a, *b, *c;
  void *of_a, *of_b, *of_c, *of_d, *d;
};

// The product as BLAS would describe it. It has no sizes if the layouts do not fit together.
Call call_for(const Descriptor& operation, Layout a, Layout b, Layout d, Operands given,
              ElementType type) {
  int of_a = operation.read<int>(kTransA), of_b = operation.read<int>(kTransB);
  if (of_a != kPlain) a.transpose();
  if (of_b != kPlain) b.transpose();
  if (std::min(of_a, of_b) < kPlain || std::max(of_a, of_b) > kConjugateTranspose ||
      a.rows != d.rows || b.columns != d.columns || a.columns != b.rows || a.count != d.count ||
      b.count != d.count || !a.is_plain || !b.is_plain || !d.is_plain)
    return {};
  if (d.order == Layout::kByRows) {
    for (Layout* layout : {&a, &b, &d}) layout->transpose();
    std::swap(a, b);
    std::swap(of_a, of_b);
    std::swap(given.a, given.b);
  }
  Call call = batched(call_of(type, a.letter(), b.letter(), d.rows, d.columns, a.columns, 1.0,
                              given.a, a.pitch, given.b, b.pitch, 0.0, given.d, d.pitch),
                      {d.count, a.stride, b.stride, d.stride});
  call.product.a.is_conjugated = type.is_complex() && of_a == kConjugateTranspose;
  call.product.b.is_conjugated = type.is_complex() && of_b == kConjugateTranspose;
  return call;
}

// Returns whether we have this epilogue. The bias has a value for each row of D.
bool add_epilogue(Product& product, const Descriptor& operation, const Layout& d) {
  constexpr unsigned kNone = 1, kRelu = 2, kWithBias = 4, kGelu = 32;
  constexpr int kTypeOfD = -1;
  const auto epilogue = operation.read<unsigned>(kEpilogue);
  if (epilogue == kNone) return true;
  const unsigned activation = epilogue & ~kWithBias;
  if (product.a.type.is_complex() || epilogue == 0 || d.order != Layout::kByColumns ||
      (activation != 0 && activation != kRelu && activation != kGelu))
    return false;
  if (activation != 0)
    product.activation = activation == kRelu ? Activation::kRelu : Activation::kGeluTanh;
  if (epilogue == activation) return true;
  const int named = operation.read<int>(kBiasType);
  const auto type = cublas::type_named(named == kTypeOfD ? d.type : named);
  product.bias = {operation.read<void*>(kBias), type.value_or(ElementType()), 1, 0};
  return product.bias.start != nullptr && operation.read<std::int64_t>(kBiasStride) == 0 &&
         (named == kTypeOfD || named == d.type);
}

// Only a trace has a use for them, so they say just what shares a scale.
Scales scales_of(const Descriptor& operation, int pointer, int mode) {
  constexpr int kForEachLine = 3, kForEachRun = 4, kForEachBlock = 5;
  if (operation.read<void*>(pointer) == nullptr) return {};
  const int kind = operation.read_if_known<int>(mode).value_or(0);
  return {nullptr, kind == kForEachBlock ? Scales::kBlock : 1, kind >= kForEachLine ? 1 : 0,
          kind >= kForEachRun ? 1 : 0};
}

bool asks_for_more(const Descriptor& operation) {
  const auto is_set = [&](int pointer) {
    return operation.read_if_known<void*>(pointer).value_or(nullptr) != nullptr;
  };
  return std::ranges::any_of(std::array{kAuxiliary, kScaleOfA, kScaleOfB, kScaleOfC, kScaleOfD,
                                        kAmax, kScaleOut, kEmulation},
                             is_set) ||
         operation.read<int>(kTransC) != kPlain || operation.read<int>(kFillMode) != kWholeMatrix ||
         operation.read<int>(kMultiprocessors) != 0;
}

// A few reads show that most calls are of no interest.
bool is_large_and_ours(const Descriptor& a, const Descriptor& d) {
  const std::optional<ElementType> type = cublas::type_named(a.read<int>(Layout::kType));
  if (!type || !has_routine_for(*type)) return false;
  const auto size = [](const Descriptor& layout, int side) {
    return static_cast<double>(layout.read<std::int64_t>(side));
  };
  // Whichever way A is transposed, this is m n k.
  return d.read<int>(Layout::kCount) > 1 ||
         size(a, Layout::kRows) * size(a, Layout::kColumns) * size(d, Layout::kColumns) >=
             static_cast<double>(Call::fewest_products(*type));
}

std::optional<VendorCall> read_call(VendorCall call, void* its_operation, const Operands& given,
                                    void* stream) try {
  const Interest interest = interest_in_calls();
  if (interest == Interest::kNone || is_inside_vendor) return {};
  const auto layout = [&](void* descriptor) {
    return Descriptor("cublasLtMatrixLayoutGetAttribute", descriptor, call.caller);
  };
  if (interest == Interest::kLargeCalls &&
      !is_large_and_ours(layout(given.of_a), layout(given.of_d)))
    return {};
  // The routines of cuBLAS that we do not hook may set attributes that its headers do not show.
  if (is_code_of("libcublas.", call.caller)) return {};

  const Descriptor operation("cublasLtMatmulDescGetAttribute", its_operation, call.caller);
  const Layout a(layout(given.of_a)), b(layout(given.of_b)), d(layout(given.of_d));
  call.types = cublas::types_of(a.type, b.type, d.type, operation.read<int>(kCompute),
                                cublas::kDefaultAlgorithm);
  if (call.types.scalars != cublas::type_named(operation.read<int>(kScaleType)))
    call.types.scalars.reset();
  call.call = call_for(operation, a, b, d, given, call.types.a_and_b.value_or(ElementType()));
  Product& product = call.call.product;
  if (!add_epilogue(product, operation, d) || asks_for_more(operation))
    call.obstacle = "its descriptor asks for something that we do not do";
  if (product.a.type.is_8_bit()) {
    product.scale_a = scales_of(operation, kScaleOfA, kScaleModeOfA);
    product.scale_b = scales_of(operation, kScaleOfB, kScaleModeOfB);
  }
  call.has_separate_c = given.c != given.d || Layout(layout(given.of_c)) != d;
  call.state = {stream, operation.read<int>(kPointerMode) == 0, Arithmetic::kUsual};
  return call;
} catch (const std::exception&) {
  return {};
}

}  // namespace

extern "C" int cublasLtMatmul(void* handle, void* operation, const void* alpha, const void* a,
                              void* of_a, const void* b, void* of_b, const void* beta,
                              const void* c, void* of_c, void* d, void* of_d, const void* algorithm,
                              void* workspace, std::size_t workspace_bytes, void* stream) {
  const void* const caller = __builtin_return_address(0);
  const auto call = read_call({caller, handle, {}, alpha, beta, {}}, operation,
                              {a, b, c, of_a, of_b, of_c, of_d, d}, stream);
  if (const auto status = call ? try_to_take(kVendor, *call) : std::nullopt) return *status;
  return pass_on(kVendor, "cublasLtMatmul", caller, handle, operation, alpha, a, of_a, b, of_b,
                 beta, c, of_c, d, of_d, algorithm, workspace, workspace_bytes, stream);
}

}  // namespace gemmlab::blas::cublas_lt
