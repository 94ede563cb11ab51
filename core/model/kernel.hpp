// A kernel that a run can choose, shipped or a user's.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "model/cause.hpp"
#include "model/kernel_spec.hpp"
#include "model/task.hpp"

namespace gemmlab {

using ParamValues = std::map<std::string, int>;

// The names under which m, n and k are passed with the parameters, to build a kernel for a shape
// other than its `built_for`.
inline constexpr std::array<const char*, 3> kShapeValues{"m_", "n_", "k_"};

struct BuiltModule {
  std::string path;       // empty if it did not build
  std::string code_hash;  // of the source and its headers
  std::string log = {};   // the compiler's messages, if it did not build
};

// What is wanted of a build, if it is not the usual module.
struct BuildTarget {
  std::string device_arch = {};  // only the machine code, for this architecture
  bool is_watched = false;       // a module for the cpu backend that shows each of its accesses

  [[nodiscard]] bool is_usual() const { return device_arch.empty() && !is_watched; }
};

using Builder = std::function<BuiltModule(const ParamValues&, const BuildTarget&)>;

enum class Role : std::uint8_t {
  kCandidate,
  kBaseline  // the vendor's library, beside which the candidates are timed
};

enum class Execution : std::uint8_t {
  kOwnLaunch,      // device code that launches itself. The cpu backend emulates it
  kGuessedLaunch,  // the same, but a bare function whose grid and block the runner chooses
  kHost            // host code, which runs natively
};

enum class Origin : std::uint8_t { kShipped, kSourceFile, kPlugin };

// How gemmlab calls a user's plain kernel, launcher or statement.
struct Invocation {
  std::string call = {};                                            // as `--call` would give it
  std::vector<std::pair<std::string, std::string>> arguments = {};  // what each parameter gets
  ParamValues bindings = {};  // the same for its module; see gemmlab/arguments.hpp

  // The rest is for a guessed launch.
  std::vector<std::string> launched_by = {};  // if one of these runs it, a failure is a skip
  bool block_is_open = false;      // it has launch bounds, and no comment gives its block
  std::string bounds_place = {};   // of those bounds, if they made the guessed block smaller
  bool needs_whole_tiles = false;  // it learns a size only from its grid

  // `call` with the launch that is guessed for these parameters.
  [[nodiscard]] std::string with_launch(const ParamValues& params) const {
    using std::to_string;
    const int tile = params.at("tile");
    const auto blocks = [&](const std::string& size) {
      return "(" + size + " + " + to_string(tile - 1) + ") / " + to_string(tile);
    };
    const std::string side = to_string(params.at("block"));
    const std::int64_t arrays = bindings.at(binding::kSharedArrays);
    const std::string shared = arrays < 0   ? to_string(params.at("shared"))
                               : arrays > 0 ? to_string(arrays * tile * tile) + " * sizeof *C"
                                            : "0";
    std::size_t opening = call.size() - 1;  // the arguments may have casts
    for (int depth = 1; depth > 0;) {
      const char letter = call[--opening];
      depth += letter == ')' ? 1 : letter == '(' ? -1 : 0;
    }
    return std::string(call).insert(
        opening, "<<<dim3(" + blocks("n") + ", " + blocks("m") +
                     (bindings.at(binding::kBatchOnGrid) != 0 ? ", batch_count" : "") + "), dim3(" +
                     side + ", " + side + "), " + shared + ", stream>>>");
  }
};

// A kernel in one element type. If `absence` is set, it says why the kernel cannot run here, and
// the type may be unknown.
struct Kernel {
  std::string name, summary = {}, problem = kUsualProblem;
  std::optional<ElementType> dtype = {};
  std::vector<ElementType> dtypes_of_c = {};  // one for each of its forms. Empty for any
  Role role = Role::kCandidate;
  Execution execution = Execution::kOwnLaunch;
  Origin origin = Origin::kShipped;
  std::string file = {};  // as the user gave it, or a shipped one's path within variants/
  std::string absence = {};
  std::optional<Cause> fault =
      {};  // it is absent through this mistake in its file, so its cases fail

  std::vector<Param> params = {};
  Limits limits = {};
  std::vector<GemmLayout> layouts = {GemmLayout()};  // as declared
  Sizes built_for = {};
  std::string kernel_regex = {};
  std::vector<ParameterKind> signature = {};
  Extras extras = {};

  // These are for a user's file.
  KernelSpec spec = {};      // chooses just this kernel
  std::string entry = {};    // its name in its module, if that is another
  Limits added_limits = {};  // those that its module does not know of
  Invocation invocation = {};
  bool reads_as_told = false;  // it declares no layout, and is taken to read the task's
  // What its parameters or its file ask for, unless the user says otherwise.
  Settings usual = {};
  Sizes usual_sizes = {};
  std::string script = {};  // the file of a Python kernel. `module` may be an extension of that
  bool keeps_b = false;     // it is a layer, with B for its weight
  // The same kernel, for the case that it calls the inner size N, and the columns of C K.
  std::shared_ptr<const Kernel> with_inner_n = {};
  bool takes_batches_only_if_told = false;  // no parameter shows that it is meant for them
  bool uses_shared_memory = false;          // as far as the cpu backend can tell
  Fields libraries = {};            // the versions of those that its backend does not know of
  std::string advice_on_tf32 = {};  // how such code may use TF32 without being asked to

  BuiltModule module = {};  // the one in which it was found
  Builder build = {};

  // Adds the default of each parameter that `values` lacks.
  [[nodiscard]] ParamValues with_defaults(ParamValues values) const {
    for (const Param& param : params) values.try_emplace(param.name, param.default_value);
    return values;
  }

  // A function with no beta may compute C = A B or C += A B. Only a launch can tell.
  [[nodiscard]] bool may_add_to_c() const { return reads_as_told && added_limits.no_beta; }
  [[nodiscard]] bool is_faulty() const { return fault.has_value(); }
  [[nodiscard]] bool is_baseline() const { return role == Role::kBaseline; }
  [[nodiscard]] bool is_users() const { return origin != Origin::kShipped; }
  [[nodiscard]] bool runs_on_host() const { return execution == Execution::kHost; }
};

inline std::vector<std::string> names_in(const ParamValues& params) {
  std::vector<std::string> names;
  for (const auto& [name, value] : params) names.push_back(name);
  return names;
}

// "block=16 tile=32"
inline std::string describe(const ParamValues& params) {
  std::string text;
  for (const auto& [name, value] : params)
    text.append(text.empty() ? "" : " ").append(name).append("=").append(std::to_string(value));
  return text;
}

}  // namespace gemmlab
