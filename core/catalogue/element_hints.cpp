#include "catalogue/element_hints.hpp"

#include "catalogue/signature.hpp"

namespace gemmlab {
namespace {

struct Spelling {
  ElementType type;
  std::string name;  // in C++
  Strings words;     // globs for the words that show that a file uses this spelling
};

// A file uses the first spelling of a type whose words it contains. gemmlab's own spelling comes
// last, as the fallback, because it needs no header.
const std::vector<Spelling>& spellings() {
  constexpr auto kHalf = ElementType::of<Half>(), kBFloat16 = ElementType::of<BFloat16>();
  static const std::vector<Spelling> table{
      {ElementType::of<double>(), "double", {"double", "double[234]"}},
      {ElementType::of<float>(), "float", {"float", "float[234]"}},
      {ElementType::of<int>(), "int", {"int", "int[234]"}},
      {kHalf, "_Float16", {"_Float16"}},
      {kHalf, "__half", {"__half*", "__float2half*", "half2", "cuda_fp16", "hip_fp16"}},
      {kHalf, "half", {"half"}},
      {kHalf, "::gemmlab::Half", {"Half", "kHalf", "kFloat16", "CUDA_R_16F"}},
      {kBFloat16, "__bf16", {"__bf16"}},
      {kBFloat16, "__hip_bfloat16", {"__hip_bfloat16*", "hip_bf16"}},
      {kBFloat16, "hip_bfloat16", {"hip_bfloat16"}},
      {kBFloat16, "__nv_bfloat16", {"*nv_bfloat16*", "cuda_bf16"}},
      {kBFloat16, "::gemmlab::BFloat16", {"BFloat16", "kBFloat16", "CUDA_R_16BF"}}};
  return table;
}

bool is_among(const Spelling& spelling, const Words& words) {
  return std::ranges::any_of(spelling.words, [&](const std::string& glob) {
    return std::ranges::any_of(words,
                               [&](const std::string& word) { return matches_glob(word, glob); });
  });
}

Words words_of_type(const Parameter& parameter, const Declaration& function,
                    const Outline& outline) {
  Words words = words_in(parameter.declaration);
  words.erase(parameter.name);
  for (const Parameter& open : function.template_parameters) words.erase(open.name);
  words.merge(words_of(outline.reach(words)));  // its aliases
  return words;
}

bool has_16_bits(const Words& of_type) {
  return std::ranges::any_of(types_among(of_type, true), &ElementType::has_wider_sums);
}

// The words in the type of each matrix whose type is known. A launcher that takes tensors or void
// pointers shows no types, so they are read from the first kernel with three matrices that it
// launches.
std::vector<Words> matrix_types(const Declaration& function, const Outline& outline) {
  std::vector<const Declaration*> candidates = kernels_among(outline.reach(function));
  std::erase_if(candidates,
                [](const Declaration* kernel) { return matrices_of(*kernel).size() < 3; });
  if (function.is_template()) candidates.clear();
  candidates.insert(candidates.begin(), &function);
  std::vector<Words> types;
  for (const Declaration* candidate : candidates) {
    for (const Parameter& matrix : matrices_of(*candidate)) {
      Words words = words_of_type(matrix, *candidate, outline);
      if (!types_among(words, true).empty()) types.push_back(std::move(words));
      // A template's float C says nothing of its A.
      if (types.empty() && candidate->is_template()) return {};
    }
    if (!types.empty()) break;
  }
  return types;
}

// A 16-bit matrix is taken for an operand, because C may be wider than A and B and may come first.
Words words_of_operands(const std::vector<Words>& matrices) {
  const auto found = std::ranges::find_if(matrices, has_16_bits);
  return found != matrices.end() ? *found : matrices.empty() ? Words() : matrices.front();
}

bool has_wide_bias(const Declaration& function, const Outline& outline) {
  const std::size_t at = place_of_bias(function.parameters);
  if (at == function.parameters.size()) return false;
  const Words words = words_of_type(function.parameters[at], function, outline);
  return function.parameters[at].is_pointer() && !has_16_bits(words) &&
         !types_among(words, false).empty();
}

std::string cpp_name(ElementType type, const std::vector<Words>& evidence) {
  std::string last;
  for (const Words& words : evidence) {
    for (const Spelling& spelling : spellings()) {
      if (spelling.type != type) continue;
      last = spelling.name;
      // `half` counts only in the type of a matrix, because elsewhere it may be a variable.
      if (is_among(spelling, words) && (last != "half" || &words == &evidence.front())) return last;
    }
  }
  return last;
}

}  // namespace

ElementTypes types_among(const Words& words, bool of_elements) {
  ElementTypes types;
  for (const Spelling& spelling : spellings()) {
    const bool has_wider = !types.empty() && !types.front().has_wider_sums();
    const bool is_doubtful =
        spelling.type.is_integer() || (spelling.type.has_wider_sums() && has_wider);
    if ((of_elements || !is_doubtful) && is_among(spelling, words)) add_once(types, spelling.type);
  }
  return types;
}

ElementTypes types_of_operands(const Declaration& function, const Outline& outline) {
  return types_among(words_of_operands(matrix_types(function, outline)), true);
}

std::size_t place_of_bias(const std::vector<Parameter>& parameters) {
  Strings names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return place_of_bias(names);
}

std::vector<Parameter> matrices_of(const Declaration& function) {
  std::vector<Parameter> matrices = function.parameters;
  if (const std::size_t at = place_of_bias(matrices); at < matrices.size())
    matrices.erase(matrices.begin() + static_cast<std::ptrdiff_t>(at));
  std::erase_if(matrices, [](const Parameter& parameter) {
    return !parameter.is_pointer() || is_alpha_or_beta(argument_named(parameter.name));
  });
  return matrices;
}

TypeNames type_names(ElementType type, const Declaration* function, const GpuSource& source,
                     bool wants_wide_c) {
  const std::vector<Words> matrices =
      function == nullptr ? std::vector<Words>() : matrix_types(*function, source.outline());
  const std::string element = cpp_name(type, {words_of_operands(matrices), source.words()});
  if (!type.has_wider_sums()) return {element};
  const std::string sum = cpp_name(type.sum(), {{}});
  const auto short_ones = std::ranges::count_if(matrices, has_16_bits);
  const bool is_wide = short_ones >= 2 && matrices.size() >= 3 ? short_ones == 2 : wants_wide_c;
  return {element, is_wide ? sum : element, sum,
          function != nullptr && has_wide_bias(*function, source.outline())};
}

}  // namespace gemmlab
