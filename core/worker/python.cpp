#include "worker/python.hpp"

#include "measure/foreign_call.hpp"
#include "support/errors.hpp"
#include "support/fingerprint.hpp"
#include "worker/host.hpp"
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

// An operand as it lies in memory.
struct PythonMatrix {
  const void* start;
  ElementType type;
  std::int64_t rows, columns, pitch;
  bool by_columns;

  [[nodiscard]] Region region() const {
    return {static_cast<std::byte*>(const_cast<void*>(start)), pitch * type.bytes(),
            (by_columns ? rows : columns) * type.bytes(),
            static_cast<std::size_t>(by_columns ? columns : rows)};
  }

  [[nodiscard]] Json described() const {
    const Region lines = region();
    return {{"address", reinterpret_cast<std::uintptr_t>(start)},
            {"bytes", (lines.rows - 1) * lines.pitch + lines.width},
            {"dtype", type},
            {"shape", {rows, columns}},
            {"strides", {by_columns ? 1 : pitch, by_columns ? pitch : 1}}};
  }
};

class PythonCall final : public ForeignCall {
 public:
  PythonCall(const Entry& entry, Task task, Device& device)
      : task_(std::move(task)), device_(device) {
    ParamValues given = entry.params;
    std::erase_if(given, [](const auto& param) { return param.second == kUnsetInPython; });
    ask("make", {{"file", entry.module},
                 {"name", entry.variant},
                 {"settable", names_in(entry.params)},
                 {"params", given},
                 {"dtype", task_.dtype},
                 {"threads", task_.settings.threads},
                 {"device", device.info().index}});
  }
  PythonCall(const PythonCall&) = delete;
  PythonCall& operator=(const PythonCall&) = delete;
  ~PythonCall() override { python_callbacks.answer(release_.c_str()); }

  void make_ready(const void* operands, void* stream) override {
    const Json described = task_.dtype.visit([&]<class T>(T /*element*/) {
      const auto& g = *static_cast<const Gemm<SumOf<T>>*>(operands);
      const GemmLayout layout = task_.settings.layout;
      const PythonMatrix a{g.a, task_.dtype, g.m, g.k, g.lda, layout.a_by_columns};
      const PythonMatrix b{g.b, task_.dtype, g.k, g.n, g.ldb, layout.b_by_columns};
      const PythonMatrix c{g.c, task_.dtype_of_c(), g.m, g.n, g.ldc, layout.c_by_columns};
      c_ = c.region();
      return Json{{"A", a.described()}, {"B", b.described()}, {"C", c.described()},
                  {"alpha", g.alpha},   {"beta", g.beta},     {"c_by_columns", c.by_columns}};
    });
    ask("make_ready",
        {{"operands", described}, {"stream", reinterpret_cast<std::uintptr_t>(stream)}});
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
    if (result != nullptr && result != c_.start) device_.copy(c_, result);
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
  Region c_;
  std::intptr_t result_ = 0;
};

ErasedLaunch python_launch(const Entry& entry, const Task& task, Device& device) {
  const auto call = std::make_shared<PythonCall>(entry, task, device);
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
    file = describe_python_file(entry.module, entry.variant, names_in(entry.params));
    if (file.code_hash != entry.code_hash) failure = "its code has changed since this run began";
  } catch (const InputError& error) {
    failure = error.what();
  }
  const auto layouts = GemmLayout::all();
  return {.info = {.name = entry.variant,
                   .host = file.runs_natively_on_host && !device.info().is_gpu,
                   .layouts = {layouts.begin(), layouts.end()}},
          .problem = task.problem,
          .dtype = task.dtype.name(),
          .source = entry.module,
          .factory =
              [=, &device](const LayoutShape& /*shape*/, const Params& /*params*/) {
                if (!failure.empty()) throw InputError("{}", failure);
                return python_launch(entry, task, device);
              },
          .dtype_of_c = task.dtype_of_c().name()};
}

}  // namespace gemmlab

extern "C" GEMMLAB_EXPORT int gemmlab_serve_in_python(const char* modules,
                                                      const char* (*answer)(const char*),
                                                      std::intptr_t (*call)(int)) {
  gemmlab::python_callbacks = {answer, call};
  return gemmlab::serve_requests(modules);
}
