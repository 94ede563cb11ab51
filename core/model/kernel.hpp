// A kernel that a run can choose, shipped or a user's.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "model/task.hpp"

namespace gemmlab {

using ParamValues = std::map<std::string, int>;

// Given beside the parameters, to build a kernel for another shape than its `built_for`.
inline constexpr std::array<const char*, 3> kShapeValues{"m_", "n_", "k_"};

struct BuiltModule {
  std::string path;       // empty if it did not build
  std::string code_hash;  // of the source and its headers
  std::string log = {};   // the compiler's messages, if it did not build
};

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

// In one element type. With an `absence` it cannot run here, and its type may be unknown.
struct Kernel {
  std::string name, summary = {}, problem = kUsualProblem;
  std::optional<ElementType> dtype = {};
  Role role = Role::kCandidate;
  Execution execution = Execution::kOwnLaunch;
  Origin origin = Origin::kShipped;
  std::string file = {};  // as the user gave it, or a shipped one's path within variants/
  std::string absence = {};

  std::vector<Param> params = {};
  Limits limits = {};
  std::vector<GemmLayout> layouts = {GemmLayout()};  // as declared
  Sizes built_for = {};
  std::string kernel_regex = {};

  BuiltModule module = {};  // the one in which it was found
  // Gives the module that runs it with these parameters or, for an architecture, its machine code.
  std::function<BuiltModule(const ParamValues&, const std::string& device_arch)> build = {};

  [[nodiscard]] bool is_baseline() const { return role == Role::kBaseline; }
  [[nodiscard]] bool is_users() const { return origin != Origin::kShipped; }
  [[nodiscard]] bool runs_on_host() const { return execution == Execution::kHost; }
};

// "block=16 tile=32"
inline std::string describe(const ParamValues& params) {
  std::string text;
  for (const auto& [name, value] : params)
    text.append(text.empty() ? "" : " ").append(name).append("=").append(std::to_string(value));
  return text;
}

}  // namespace gemmlab
