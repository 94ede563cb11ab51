#include "worker/python.hpp"

#include <gemmlab/registration.hpp>

#include "measure/examination.hpp"
#include "measure/foreign_call.hpp"
#include "problems/gemm/gemm_problem.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"
#include "worker/host.hpp"
#include "worker/modules.hpp"
#include "worker/wire.hpp"

namespace gemmlab {
namespace {

struct PythonCallbacks {
  const char* (*answer)(const char* request) = nullptr;
  // Returns the address of a dense result, or 0 if C was filled, or kCallFailed.
  std::intptr_t (*call)(int launch) = nullptr;
};

constexpr std::intptr_t kCallFailed = -1;
PythonCallbacks python_callbacks;

Json described(const StridedMatrix& matrix, std::vector<std::int64_t> shape,
               std::vector<std::int64_t> strides) {
  std::int64_t last = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) last += (shape[axis] - 1) * strides[axis];
  return {{"address", reinterpret_cast<std::uintptr_t>(matrix.start)},
          {"bytes", (last + 1) * matrix.type.bytes()},
          {"dtype", matrix.type},
          {"shape", shape},
          {"strides", strides}};
}

// A `count` of 0 leaves out the axis of the batch.
Json described(const StridedMatrix& matrix, int count, int rows, int columns) {
  // Frameworks take a stride of 0 for a broadcast.
  const std::int64_t row_stride = std::max<std::int64_t>(matrix.row_stride, 1);
  const std::int64_t column_stride = std::max<std::int64_t>(matrix.column_stride, 1);
  if (count == 0) return described(matrix, {rows, columns}, {row_stride, column_stride});
  const std::int64_t apart = count > 1 ? matrix.batch_stride : matrix.span(rows, columns);
  return described(matrix, {count, rows, columns}, {apart, row_stride, column_stride});
}

// Those of A have a row for each of its rows, and those of B a row for each block of k.
Json described(const Scales& scales, int lines, int depth, bool is_a) {
  if (!scales.exist()) return {};
  const StridedMatrix matrix{const_cast<float*>(scales.start), ElementType::of<float>(),
                             scales.line_stride, scales.block_stride};
  if (scales.is_single()) return described(matrix, std::vector<std::int64_t>(), {});
  return is_a ? described(matrix, 0, scales.across(lines), scales.along(depth))
              : described(matrix.transposed(), 0, scales.along(depth), scales.across(lines));
}

ParamValues without_bindings(ParamValues params) {
  for (const char* own : {binding::kHasBatchAxis, binding::kHasInnerN}) params.erase(own);
  return params;
}

class PythonCall final : public ForeignCall {
 public:
  PythonCall(const Entry& entry, bool keeps_b, Task task, Device& device)
      : task_(std::move(task)), device_(device), keeps_b_(keeps_b) {
    has_batch_axis_ = entry.params.contains(binding::kHasBatchAxis);
    has_inner_n_ = entry.params.contains(binding::kHasInnerN);
    ParamValues given = without_bindings(entry.params);
    const Strings settable = names_in(given);
    std::erase_if(given, [](const auto& param) { return param.second == kUnsetInPython; });
    ask("make", {{"file", entry.script},
                 {"module", entry.module},
                 {"name", entry.variant},
                 {"settable", settable},
                 {"params", given},
                 {"dtype", task_.dtype},
                 {"threads", task_.settings.threads},
                 {"device", device.info().index}});
  }
  PythonCall(const PythonCall&) = delete;
  PythonCall& operator=(const PythonCall&) = delete;
  ~PythonCall() override { python_callbacks.answer(release_.c_str()); }

  [[nodiscard]] bool keeps_b() const override { return keeps_b_; }

  void make_ready(const void* operands, void* stream) override {
    const Product& product = *static_cast<const Product*>(operands);
    c_ = static_cast<std::byte*>(product.c.start);
    const int count = has_batch_axis_ ? product.batch_count : 0;
    const Json bias =
        product.has_bias() ? described(product.bias, {product.bias_length()}, {1}) : Json();
    const auto scalar = [&](double value, double imag) {
      if (product.sum.is_complex()) return Json::array({value, imag});
      return product.sum.is_integer() ? Json(static_cast<int>(value)) : Json(value);
    };
    const Json whole{{"A", described(product.a, count, product.m, product.k)},
                     {"B", described(product.b, count, product.k, product.n)},
                     {"C", described(product.c, count, product.m, product.n)},
                     {"bias", bias},
                     {"scale_a", described(product.scale_a, product.m, product.k, true)},
                     {"scale_b", described(product.scale_b, product.n, product.k, false)},
                     {"batch_count", product.batch_count},
                     {"alpha", scalar(product.alpha, product.alpha_imag)},
                     {"beta", scalar(product.beta, product.beta_imag)},
                     {"m", product.m},
                     {"n", has_inner_n_ ? product.k : product.n},
                     {"k", has_inner_n_ ? product.n : product.k},
                     {"layout", task_.settings.layout}};
    ask("make_ready", {{"operands", whole}, {"stream", reinterpret_cast<std::uintptr_t>(stream)}});
  }

  void call() {
    result_ = python_callbacks.call(number_);
    if (result_ == kCallFailed) ask("raise_failure");
  }

  // No Python code runs between the clock's stop and this copy, so a function cannot finish its
  // result outside the timed span.
  void collect_result() override {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has only numbers for addresses
    const auto* result = reinterpret_cast<const std::byte*>(result_);
    if (result != nullptr && result != c_) copy_rows(device_, extent_of_c_.regions_at(c_), result);
  }

  void settle() override { ask("settle"); }
  [[nodiscard]] Fields report() { return ask("report").get<Fields>(); }

 private:
  Json ask(const char* action, Json request = Json::object()) {
    request.update({{"action", action}, {"launch", number_}});
    return ask_python(request);
  }

  static inline int made_so_far = 0;
  int number_ = ++made_so_far;
  std::string release_ = to_text({{"action", "release"}, {"launch", number_}});
  Task task_;
  Device& device_;
  bool keeps_b_, has_batch_axis_ = false, has_inner_n_ = false;
  GuardedMatrix::Extent extent_of_c_ = gemm_extents(task_)[2];
  std::byte* c_ = nullptr;
  std::intptr_t result_ = 0;
};

ErasedLaunch python_launch(const Entry& entry, bool keeps_b, const Task& task, Device& device) {
  const auto call = std::make_shared<PythonCall>(entry, keeps_b, task, device);
  return {.run = [call](const void* /*operands*/, void* /*stream*/) { call->call(); },
          .report = [call] { return call->report(); },
          .may_synchronise = device.info().is_gpu,
          .foreign = call};
}

}  // namespace

Json ask_python(const Json& request) {
  if (python_callbacks.answer == nullptr) throw InputError("this worker is not hosted by Python");
  const Json reply = Json::parse(python_callbacks.answer(to_text(request).c_str()));
  if (reply.contains("declined")) throw Declined(reply.at("declined").get<std::string>());
  if (reply.contains("lazy")) throw WrongResult{reply.at("lazy"), 1, {}, 0, Cause::kUntimedWork};
  if (reply.contains("error")) throw InputError("{}", reply.at("error").get<std::string>());
  return reply.at("result");
}

PythonFile describe_python_file(const std::string& path, const std::string& pattern,
                                const Strings& settable) {
  Json answer = ask_python(
      {{"action", "describe"}, {"file", path}, {"pattern", pattern}, {"settable", settable}});
  const auto texts = answer.at("texts").get<Strings>();
  answer["code_hash"] = content_hash(texts.front(), {texts.begin() + 1, texts.end()});
  return answer.get<PythonFile>();
}

VariantEntry python_variant(const Entry& entry, const Task& task, Device& device) {
  std::string failure;
  PythonFile file;
  try {
    if (entry.module != entry.script) load_module(entry.module);
    file =
        describe_python_file(entry.script, entry.variant, names_in(without_bindings(entry.params)));
    if (file.code_hash != entry.code_hash) failure = "its code has changed since this run began";
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  // The function is given what an AnyGemm holds, and no more.
  const detail::OperandKind kind = task.dtype.visit_any([&]<class T>(T /*element*/) {
    return task.dtype_of_c().part().visit([]<class Out>(Out /*element*/) {
      constexpr bool kIsPair = kIs8Bit<T> ? !kIs8Bit<Out> : std::is_same_v<Out, SumOf<T>>;
      return detail::kind_of_operands<AnyGemm<T, std::conditional_t<kIsPair, Out, T>>>();
    });
  });
  const bool keeps_b = std::ranges::any_of(file.functions, &PythonFunction::keeps_b);
  Module own;
  detail::add_variant(own,
                      {.name = entry.variant,
                       .host = file.runs_natively_on_host && !device.info().is_gpu,
                       .has_own_activation = true},
                      kind, entry.module.c_str(), [=, &device](const Product&, const Params&) {
                        if (!failure.empty()) throw InputError("{}", failure);
                        return python_launch(entry, keeps_b, task, device);
                      });
  return own.variants.front();
}

}  // namespace gemmlab

extern "C" GEMMLAB_EXPORT int gemmlab_serve_in_python(const char* modules,
                                                      const char* (*answer)(const char*),
                                                      std::intptr_t (*call)(int)) {
  gemmlab::python_callbacks = {answer, call};
  return gemmlab::serve_requests(modules);
}
