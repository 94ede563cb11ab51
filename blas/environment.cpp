#include "environment.hpp"

#include <strings.h>

#include <charconv>
#include <cstdlib>
#include <stdexcept>

namespace gemmlab::blas {
namespace {

// Enough for the INT8 route at N = 8192 in one piece.
constexpr std::uint32_t kUsualWorkspaceMib = 4096;

[[noreturn]] void refuse(const char* variable, const std::string& wanted) {
  throw std::invalid_argument(variable + (" must be " + wanted) + ", not '" + text_in(variable) +
                              "'");
}

std::uint32_t count_in(const char* variable, std::uint32_t otherwise) {
  const std::string text = text_in(variable);
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, otherwise);
  if (!text.empty() && (error != std::errc() || stop != end)) refuse(variable, "a whole number");
  return otherwise;
}

}  // namespace

std::string text_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

std::string choice_in(const char* variable, std::initializer_list<const char*> choices) {
  const std::string text = text_in(variable);
  std::string listed;
  for (const char* choice : choices) {
    if (text.empty() || strcasecmp(text.c_str(), choice) == 0) return choice;
    listed += (listed.empty() ? "one of " : ", ") + std::string(choice);
  }
  refuse(variable, listed);
}

bool is_switched_on(const char* variable) {
  const std::string choice = choice_in(variable, {"0", "1", "off", "on", "false", "true"});
  return choice == "1" || choice == "on" || choice == "true";
}

Policy policy_from_environment() {
  return {
      .is_native = is_switched_on("GEMMLAB_NATIVE"),
      .workspace_bytes = std::size_t{count_in("GEMMLAB_WORKSPACE_MIB", kUsualWorkspaceMib)} << 20};
}

}  // namespace gemmlab::blas
