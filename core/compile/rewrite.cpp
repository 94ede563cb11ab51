#include "compile/rewrite.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "support/text.hpp"

namespace gemmlab {
namespace {

constexpr const char* kSpace = " \t\n\\";

struct Feature {
  const char* description;
  GpuMaker maker;
  Strings word_starts;
  Strings headers;
};

const std::vector<Feature>& platform_features() {
  static const std::vector<Feature> features{
      {"NVIDIA's WMMA interface", GpuMaker::kNvidia, {"wmma", "nvcuda"}, {"mma.h"}},
      {"CUDA's asynchronous copies",
       GpuMaker::kNvidia,
       {"__pipeline", "memcpy_async", "__cvta"},
       {"cuda/", "cuda_pipeline"}},
      {"CUDA's cooperative groups",
       GpuMaker::kNvidia,
       {"cooperative_groups"},
       {"cooperative_groups"}},
      {"CUDA's 16-bit types",
       GpuMaker::kNvidia,
       {"__half", "half", "__nv_"},
       {"cuda_fp16.h", "cuda_bf16.h"}},
      {"NVIDIA's libraries",
       GpuMaker::kNvidia,
       {"cublas", "curand", "thrust"},
       {"cublas", "curand", "thrust/", "nvtx", "nvToolsExt", "cuda_profiler"}},
      {"AMD's compiler built-ins",
       GpuMaker::kAmd,
       {"__builtin_amdgcn", "ext_vector_type", "rocwmma"},
       {"rocwmma/", "hip/hip_fp16.h"}},
      {"AMD's libraries",
       GpuMaker::kAmd,
       {"rocblas", "hipblas", "roctx"},
       {"rocblas", "hipblas", "roctracer/", "rocprofiler-sdk"}},
  };
  return features;
}

bool is_used(const Feature& feature, const std::set<std::string>& words) {
  return std::ranges::any_of(feature.word_starts, [&](const std::string& start) {
    const auto nearest = words.lower_bound(start);
    return nearest != words.end() &&
           (start == "half" ? *nearest == start : nearest->starts_with(start));
  });
}

// Calls visit(begin, end, header) for each `#include <header>` line.
template <class Visit>
void for_each_include(const std::string& code, Visit visit) {
  for (std::size_t at = 0; (at = code.find("#include", at)) != kNone; ++at) {
    const std::size_t end = std::min(code.find('\n', at), code.size());
    const std::size_t open = code.find('<', at);
    if (open < end) visit(at, end, code.substr(open + 1, end - open - 1));
  }
}

std::set<std::string> words_outside_includes(const std::string& source) {
  std::string code = code_only(source);
  for_each_include(std::string(code), [&](std::size_t begin, std::size_t end, const std::string&) {
    blank_out(code, begin, end);
  });
  return identifiers_in(code);
}

// Where the expression that names a launch's kernel starts: `a::b<c, d>`, or `(pointer)`.
std::size_t start_of_kernel_name(const std::string& code, std::size_t chevrons) {
  std::size_t at = code.find_last_not_of(kSpace, chevrons - 1) + 1;
  for (int depth = 0; at > 0; --at) {
    const char letter = code[at - 1];
    const bool arrow =
        code.compare(at - 1, 2, "->") == 0 || (at > 1 && code.compare(at - 2, 2, "->") == 0);
    const bool scope =
        code.compare(at - 1, 2, "::") == 0 || (at > 1 && code.compare(at - 2, 2, "::") == 0);
    if (arrow || scope || letter == '.' || is_word_character(letter)) continue;
    const bool after_word = is_word_character(code[at]);  // as in `if (x)kernel<<<`
    if (contains(">)]", std::string_view(&letter, 1)) && (depth > 0 || !after_word)) {
      ++depth;
    } else if (depth == 0) {
      break;
    } else if (contains("<([", std::string_view(&letter, 1))) {
      --depth;
    }
  }
  return at;
}

void rewrite_launches(std::string& source) {
  const std::string code = code_only(source);
  // From the end, so that the earlier offsets hold.
  for (std::size_t open = code.rfind("<<<"); open != kNone && open > 0;
       open = code.rfind("<<<", open - 1)) {
    const std::size_t close = code.find(">>>", open);
    if (close == kNone) continue;
    const std::size_t name = start_of_kernel_name(code, open);
    source.replace(
        name, close + 3 - name,
        fmt::format("GEMMLAB_LAUNCHER_(({}), {})", source.substr(open + 3, close - open - 3),
                    source.substr(name, open - name)));
  }
}

void rewrite_dynamic_shared(std::string& source) {
  const std::string code = code_only(source);
  for (std::size_t at = code.rfind("extern"); at != kNone;
       at = at == 0 ? kNone : code.rfind("extern", at - 1)) {
    const std::size_t end = code.find_first_of(";{", at);
    if (end == kNone || code[end] != ';' || (at > 0 && is_word_character(code[at - 1])) ||
        is_word_character(code[at + 6]))
      continue;
    std::string declaration = code.substr(at + 6, end - at - 6);
    for (const char* decoration : {"__align__", "alignas", "__attribute__"}) {
      const std::size_t found = declaration.find(decoration);
      const std::size_t open = declaration.find('(', found);
      if (open != kNone) blank_out(declaration, found, matching_bracket(declaration, open) + 1);
    }
    const std::size_t bounds = declaration.find('[');
    if (!contains(declaration, "__shared__") || bounds == kNone) continue;
    const std::size_t name_end = declaration.find_last_not_of(kSpace, bounds - 1) + 1;
    std::size_t name = name_end;
    while (name > 0 && is_word_character(declaration[name - 1])) --name;
    const std::string type =
        replaced(declaration.substr(0, name) + declaration.substr(name_end), "__shared__", "");
    source.replace(
        at, end - at,
        fmt::format("thread_local auto* const {} = "
                    "static_cast<std::decay_t<{}>>(::gemmlab::cpu::dynamic_shared_memory())",
                    declaration.substr(name, name_end - name), type));
  }
}

}  // namespace

std::string rewrite_for_cpu(std::string source) {
  rewrite_launches(source);
  rewrite_dynamic_shared(source);
  return source;
}

std::string isolate(const std::string& source, const std::vector<Function>& functions,
                    const Function& kernel) {
  std::string kept = source;
  std::vector<const Function*> dropped;
  for (const Function& function : functions) {
    if (function.begin == kernel.begin) continue;
    blank_out(kept, function.begin, function.end);
    if (!function.is_kernel && function.name != "main") dropped.push_back(&function);
  }
  // Whatever the remaining text names comes back, until nothing more does.
  for (std::size_t restored = 1; restored > 0;) {
    const std::set<std::string> named = identifiers_in(code_only(kept));
    restored = std::erase_if(dropped, [&](const Function* function) {
      if (!named.contains(function->name)) return false;
      kept.replace(function->begin, function->end - function->begin, source, function->begin,
                   function->end - function->begin);
      return true;
    });
  }
  const std::set<std::string> words = words_outside_includes(kept);
  for_each_include(
      code_only(kept), [&](std::size_t begin, std::size_t end, const std::string& header) {
        for (const Feature& feature : platform_features()) {
          const bool is_its_header = std::ranges::any_of(
              feature.headers, [&](const std::string& start) { return header.starts_with(start); });
          if (is_its_header && !is_used(feature, words)) blank_out(kept, begin, end);
        }
      });
  return kept;
}

std::string foreign_construct(const std::string& source, GpuMaker maker) {
  const std::set<std::string> words = words_outside_includes(source);
  if (words.contains("asm") || words.contains("__asm__") || words.contains("__asm")) {
    const bool is_amd = contains(source, "\"v_") || contains(source, "\"s_") ||
                        contains(source, "\"=v\"") || contains(source, "\"+v\"");
    if (maker != (is_amd ? GpuMaker::kAmd : GpuMaker::kNvidia))
      return is_amd ? "inline AMD assembly" : "inline PTX assembly";
  }
  for (const Feature& feature : platform_features()) {
    if (maker != feature.maker && is_used(feature, words)) return feature.description;
  }
  return {};
}

std::string string_literal(const std::string& text) {
  return "\"" + replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + "\"";
}

}  // namespace gemmlab
