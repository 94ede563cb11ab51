#include "catalogue/piece.hpp"

#include <spdlog/fmt/fmt.h>

#include <ranges>

namespace gemmlab {

Piece make_piece(const std::string& name, Reach reach, ParamValues defaults,
                 const GpuSource& source, const Wishes& wishes,
                 const std::function<bool(const std::string&)>& takes) {
  Kernel kernel{.name = name, .reads_as_told = true};
  for (const auto& [param, sweep] : wishes.params) {
    if (takes(param) || source.words().contains(macro_name(param)))
      defaults.try_emplace(param, sweep.values.front());
  }
  for (const auto& [param, value] : defaults) kernel.params.push_back({param, value});
  kernel.uses_shared_memory = mentions(reach, "thread_local") || mentions(reach, "dynamic_shared*");
  Strings launched;
  for (const Declaration* device_function : kernels_among(reach))
    add_once(launched, device_function->name());
  kernel.kernel_regex = launched.empty() ? "." : joined(launched, "|");
  return {std::move(kernel), std::move(reach), {}};
}

std::string without_macros(const Words& names, const std::string& text) {
  std::string before, after;
  for (const std::string& name : names) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  return before + text + after;
}

std::string beside_function(const Declaration& function, std::string text, Words expanded) {
  for (const std::string& outer : function.namespaces | std::views::reverse)
    text = fmt::format("namespace {} {{ {} }}", outer, text);
  std::erase_if(expanded, [](const std::string& word) { return word.starts_with("__"); });
  return without_macros(
      expanded,
      fmt::format("#line 1 {}\n{}\n", string_literal("the call of " + function.name()), text));
}

void choose_timing(Kernel& kernel, const Reach& reach, bool uses_our_stream) {
  kernel.invocation.bindings[binding::kOnDefaultStream] = uses_our_stream ? 0 : 1;
  // The trial controls only gemmlab's stream, so it cannot detect code that waits for other
  // streams.
  const bool waits_elsewhere =
      (mentions(reach, "*StreamCreate*") || mentions(reach, "*StreamPerThread")) &&
      mentions(reach, "*Synchronize");
  kernel.invocation.bindings[binding::kSynchronises] = waits_elsewhere ? 1 : 0;
}

}  // namespace gemmlab
