// An activation that the user gives as a C++ expression. The compiler reads it, for the verdict on
// the host and for the pass that applies it on the device.
#include "catalogue/sources.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

constexpr const char* kExpressionSource = R"(#include <gemmlab/expression.hpp>
struct Function : gemmlab::MixedArithmetic {{
  template <class Sum>
  __host__ __device__ Sum operator()(Sum gemmlab_sum) const {{
    using namespace std;
    const {} x = gemmlab_sum;
    return
#line 1 "--activation"
{}
    ;
  }}
}};
[[maybe_unused]] static const bool added = gemmlab::add_expression<Function>();
)";

}  // namespace

std::string build_expression(const std::string& text, const Loading& loading) {
  Compiler& compiler = loading.compiler;
  if (!loading.backend().takes_hip_source) return {};  // none of its kernels has an activation
  std::string log;
  // Some expressions, such as std::max(x, 0.0), compile only with one type of x.
  for (const char* type : {"Sum", "double", "float"}) {
    CompileJob job{.preamble = "",
                   .source = fmt::format(fmt::runtime(kExpressionSource), type, text),
                   .file = compiler.installation().shipped("activation.hip"),
                   .must_link = true};
    const BuiltModule built = compiler.build(job);
    if (!built.path.empty()) return built.path;
    if (log.empty()) log = built.log;
  }
  throw InputError("the activation {} does not compile: {}", shown(text), first_error(log));
}

}  // namespace gemmlab
