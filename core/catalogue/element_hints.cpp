#include "catalogue/element_hints.hpp"

#include "catalogue/signature.hpp"

namespace gemmlab {
namespace {

struct Spelling {
  ElementType type;
  std::string name;   // in C++
  Strings words;      // globs for the words that show that a file uses this spelling
  Strings with = {};  // words that must all be there too
};

// A file uses the first spelling of a type whose words it contains. gemmlab's own spelling comes
// last, as the fallback, because it needs no header.
const std::vector<Spelling>& spellings() {
  constexpr auto kHalf = ElementType::of<Half>(), kBFloat16 = ElementType::of<BFloat16>();
  constexpr auto kE4m3 = ElementType::of<E4m3>(), kE5m2 = ElementType::of<E5m2>();
  constexpr auto kE4m3Fnuz = ElementType::of<E4m3Fnuz>(), kE5m2Fnuz = ElementType::of<E5m2Fnuz>();
  constexpr auto kC128 = ElementType::of<Complex<double>>(),
                 kC64 = ElementType::of<Complex<float>>();
  static const std::vector<Spelling> table{
      {kC128, "thrust::complex<double>", {"complex"}, {"thrust", "double"}},
      {kC128, "cuda::std::complex<double>", {"complex"}, {"cuda", "std", "double"}},
      {kC128, "std::complex<double>", {"complex"}, {"std", "double"}},
      {kC128, "cuDoubleComplex", {"cuDoubleComplex"}},
      {kC128, "hipDoubleComplex", {"hipDoubleComplex"}},
      {kC128, "double2", {"double2"}},
      {kC128, "double _Complex", {"_Complex", "__complex__"}, {"double"}},
      {kC128, "::gemmlab::Complex<double>", {"*[cC]omplex*"}, {"double"}},
      {kC64, "thrust::complex<float>", {"complex"}, {"thrust", "float"}},
      {kC64, "cuda::std::complex<float>", {"complex"}, {"cuda", "std", "float"}},
      {kC64, "std::complex<float>", {"complex"}, {"std", "float"}},
      {kC64, "float2", {"float2", "cuComplex", "cuFloatComplex"}},
      {kC64, "hipFloatComplex", {"hipComplex", "hipFloatComplex"}},
      {kC64, "float _Complex", {"_Complex", "__complex__"}, {"float"}},
      {kC64, "::gemmlab::Complex<float>", {"*[cC]omplex*"}, {"float"}},
      {kE4m3, "__nv_fp8_e4m3", {"__nv_fp8_e4m3"}},
      {kE4m3, "__hip_fp8_e4m3", {"__hip_fp8_e4m3"}},
      {kE4m3, "::gemmlab::E4m3", {"*[eE]4[mM]3", "*e4m3fn"}},
      {kE5m2, "__nv_fp8_e5m2", {"__nv_fp8_e5m2"}},
      {kE5m2, "__hip_fp8_e5m2", {"__hip_fp8_e5m2"}},
      {kE5m2, "::gemmlab::E5m2", {"*[eE]5[mM]2"}},
      {kE4m3Fnuz, "__hip_fp8_e4m3_fnuz", {"__hip_fp8_e4m3_fnuz"}},
      {kE4m3Fnuz, "::gemmlab::E4m3Fnuz", {"E4m3Fnuz", "*e4m3*fnuz", "*E4M3_FNUZ", "*_fp8_fp8"}},
      {kE5m2Fnuz, "__hip_fp8_e5m2_fnuz", {"__hip_fp8_e5m2_fnuz"}},
      {kE5m2Fnuz, "::gemmlab::E5m2Fnuz", {"E5m2Fnuz", "*e5m2*fnuz", "*E5M2_FNUZ", "*_bf8_bf8"}},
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
      {kBFloat16, "::gemmlab::BFloat16", {"BFloat16", "kBFloat16", "CUDA_R_16BF"}},
      {ElementType::of<signed char>(), "signed char", {"int8_t", "char", "char[24]"}}};
  return table;
}

bool is_among(const Spelling& spelling, const Words& words) {
  const auto is_there = [&](const std::string& word) { return words.contains(word); };
  return std::ranges::all_of(spelling.with, is_there) && has_match(words, spelling.words);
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
  return std::ranges::count(types_among(of_type, true), 2, &ElementType::bytes) > 0;
}

bool is_plain_byte(const Words& of_type) {
  return of_type.contains("uint8_t") ||
         (of_type.contains("unsigned") && of_type.contains("char")) ||
         of_type.contains("__nv_fp8_storage_t") || of_type.contains("__hip_fp8_storage_t");
}

bool has_8_bits(const Words& of_type) {
  return is_plain_byte(of_type) ||
         std::ranges::any_of(types_among(of_type, true), &ElementType::is_8_bit);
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
      if (!types_among(words, true).empty() || has_8_bits(words)) types.push_back(std::move(words));
      // A template's float C says nothing of its A.
      if (types.empty() && candidate->is_template()) return {};
    }
    // A single pointer to bytes is a workspace.
    if (std::ranges::count_if(types, has_8_bits) < 2) std::erase_if(types, has_8_bits);
    if (!types.empty()) break;
  }
  return types;
}

// The shortest matrix is taken for an operand, because C may be wider than A and B and may come
// first.
Words words_of_operands(const std::vector<Words>& matrices) {
  auto found = std::ranges::find_if(matrices, has_8_bits);
  if (found == matrices.end()) found = std::ranges::find_if(matrices, has_16_bits);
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
      // These count only in the type of a matrix, because elsewhere their words mean other things.
      const bool is_vague =
          last == "half" || last.starts_with("cuda::") || last.starts_with("thrust::");
      if (is_among(spelling, words) && (!is_vague || &words == &evidence.front())) return last;
    }
  }
  return last;
}

Strings names_of(const std::vector<Parameter>& parameters) {
  Strings names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return names;
}

// The type of C beside 8-bit operands, and the words that show it, if any do.
std::pair<ElementType, Words> c_of_bytes(ElementType type, const Declaration* function,
                                         const Outline& outline, const std::string& c_dtype) {
  bool has_scales = false;
  if (function != nullptr) {
    std::vector<Words> matrices = matrix_types(*function, outline);
    for (const Parameter& own : matrices_of(*function))
      matrices.push_back(words_of_type(own, *function, outline));
    for (const Words& words : matrices) {
      const ElementTypes types = types_among(words, true);
      if (!types.empty() && !has_8_bits(words)) return {types.front(), words};
    }
    const Strings names = names_of(function->parameters);
    has_scales = std::ranges::any_of(
        names, [&](const std::string& name) { return scale_named(name, names).has_value(); });
  }
  const ElementType usual =
      type.is_integer() && !has_scales ? type.sum() : ElementType::of<BFloat16>();
  return {ElementType::named(c_dtype).value_or(usual), {}};
}

}  // namespace

ElementTypes types_among(const Words& words, bool of_elements) {
  ElementTypes types;
  for (const Spelling& spelling : spellings()) {
    const bool has_wider = !types.empty() && !types.front().has_wider_sums();
    const bool is_doubtful = spelling.type.is_integer() || spelling.type.is_complex() ||
                             (spelling.type.bytes() == 2 && has_wider);
    if ((of_elements || !is_doubtful) && is_among(spelling, words)) add_once(types, spelling.type);
  }
  return types;
}

ElementTypes types_of_operands(const Declaration& function, const Outline& outline) {
  const Words words = words_of_operands(matrix_types(function, outline));
  if (is_plain_byte(words)) return {};
  ElementTypes types = types_among(words, true);
  if (!types.empty() && types.front().is_complex())
    types.resize(1);  // The other is that of its parts.
  return types;
}

bool takes_plain_bytes(const Declaration& function, const Outline& outline) {
  return is_plain_byte(words_of_operands(matrix_types(function, outline)));
}

std::size_t place_of_bias(const std::vector<Parameter>& parameters) {
  return place_of_bias(names_of(parameters));
}

std::vector<Parameter> matrices_of(const Declaration& function) {
  std::vector<Parameter> matrices = function.parameters;
  if (const std::size_t at = place_of_bias(matrices); at < matrices.size())
    matrices.erase(matrices.begin() + static_cast<std::ptrdiff_t>(at));
  std::erase_if(matrices, [names = names_of(function.parameters)](const Parameter& parameter) {
    return !parameter.is_pointer() || scale_named(parameter.name, names) ||
           is_alpha_or_beta(argument_named(parameter.name));
  });
  return matrices;
}

TypeNames type_names(ElementType type, const Declaration* function, const GpuSource& source,
                     const std::string& c_dtype) {
  const std::vector<Words> matrices =
      function == nullptr ? std::vector<Words>() : matrix_types(*function, source.outline());
  const std::string element = cpp_name(type, {words_of_operands(matrices), source.words()});
  if (!type.has_wider_sums()) return {.type_of_c = type, .element = element};
  TypeNames names{
      .type_of_c = type,
      .element = element,
      .sum = cpp_name(type.sum(), {{}}),
      .has_wide_bias = function != nullptr && has_wide_bias(*function, source.outline()),
      .has_plain_bytes = type.is_8_bit() && is_plain_byte(words_of_operands(matrices))};
  if (type.is_8_bit()) {
    const auto [of_c, words] = c_of_bytes(type, function, source.outline(), c_dtype);
    names.type_of_c = of_c;
    names.c = cpp_name(of_c, {words, source.words()});
    return names;
  }
  const auto short_ones = std::ranges::count_if(matrices, has_16_bits);
  if (short_ones >= 2 && matrices.size() >= 3 ? short_ones == 2 : c_dtype == type.sum().name()) {
    names.type_of_c = type.sum();
    names.c = names.sum;
  }
  return names;
}

}  // namespace gemmlab
