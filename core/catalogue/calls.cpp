// `--call`: a statement of the user's, which is compiled after their file.
#include "catalogue/pieces.hpp"
#include "catalogue/signature.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

// The call is named after the first function in it that is a kernel or launches one. If there is
// none, it is named after the first other function of the file.
const Declaration* called_function(Tokens call, const Outline& outline) {
  const Declaration* other = nullptr;
  for (const Token& token : call) {
    for (const Declaration* found : outline.named(std::string(token.text))) {
      if (found->kind == Declaration::Kind::kOther) continue;
      if (!kernels_among(outline.reach(*found)).empty()) return found;
      if (other == nullptr && found->kind != Declaration::Kind::kType) other = found;
    }
  }
  return other;
}

// Names a call that uses no function of the file, such as a call of a macro or of a library.
std::string first_name_called(Tokens call) {
  for (std::size_t at = 0; at + 1 < call.size(); ++at) {
    if (call[at].is_word() && (call[at + 1] == "(" || call[at + 1] == "<") && call[at] != "if" &&
        call[at] != "for")
      return std::string(call[at].text);
  }
  return "call";
}

std::set<Argument> arguments_among(const Words& words) {
  std::set<Argument> used;
  for (int number = 0; number < static_cast<int>(Argument::kSetting); ++number) {
    if (words.contains(name_of(static_cast<Argument>(number))))
      used.insert(static_cast<Argument>(number));
  }
  if (words.contains("scale_a_value")) used.insert(Argument::kScaleA);
  return used;
}

std::string type_in_call(Argument argument, const TypeNames& types, const GpuSource& source) {
  using enum Argument;
  if (argument < kC && types.has_plain_bytes) return "unsigned char*";
  if (argument <= kC) return (argument == kC ? types.c : types.element) + "*";
  if (argument == kBias && !types.has_wide_bias)
    return "::gemmlab::BiasOf<" + types.element + ", " + types.c + ">*";
  if (argument <= kScaleB) return "float*";
  if (argument <= kListOfC)
    return "::gemmlab::plain::AnyList<" + (argument == kListOfC ? types.c : types.element) + ">";
  if (argument >= kStrideA && argument <= kStrideC) return "long long";
  if (argument <= kHasBias) return "int";
  if (argument <= Argument::kBeta) return "::gemmlab::SumOf<" + types.c + ">";
  if (argument == Argument::kStream) return "hipStream_t";
  return source.words().contains("rocblas_handle") ? "_rocblas_handle*" : "cublasContext*";
}

std::string registration_of(const std::string& call, const std::string& entry,
                            const std::string& id, const ParamValues& values,
                            const TypeNames& types, const GpuSource& source) {
  const Words words = words_in(call);
  Words names;
  std::string declarations;
  for (const Argument argument : arguments_among(words)) {
    names.insert(name_of(argument));
    // `&alpha` may be read by the device, so the value must come from a pointer that is valid
    // there.
    const bool has_address =
        is_alpha_or_beta(argument) && contains(replaced(call, " ", ""), "&" + name_of(argument));
    declarations += fmt::format(
        "auto&& {0} = {1}gemmlab_values.as<{2}{1}>(::gemmlab::Argument({3})); ", name_of(argument),
        has_address ? "*" : "", type_in_call(argument, types, source), static_cast<int>(argument));
  }
  for (const Argument scale : {Argument::kScaleA, Argument::kScaleB}) {
    if (const std::string name = name_of(scale) + "_value"; words.contains(name))
      declarations +=
          fmt::format("const float {} = gemmlab_values.as<float>(::gemmlab::Argument({})); ", name,
                      static_cast<int>(scale));
  }
  for (const std::string& word : words) {
    if (values.contains(lowercase(word)) && names.insert(word).second)
      declarations += fmt::format("constexpr int {} = {}; ", word, values.at(lowercase(word)));
  }
  if (words.contains("T") && source.outline().named("T").empty() && !names.contains("T"))
    declarations += fmt::format("\n#ifndef T\nusing T = {};\n#endif", types.element);
  return without_macros(
      names,
      fmt::format(
          "#line 1 \"the start of the call\"\n"
          "static void gemmlab_{0}(const ::gemmlab::plain::Values<{1}>& gemmlab_values) {{ {2}\n"
          "#line 1 \"{3}\"\n{4}\n;}}\n"
          "[[maybe_unused]] static const bool gemmlab_has_{0} = "
          "::gemmlab::plain::add_call(\"{5}\", gemmlab_{0});\n",
          id, types.element + ", " + types.c, declarations, kCallFile, call, entry));
}

// Whether it passes no size, and at most needs m and n for its grid.
bool has_fixed_shape(const std::string& call) {
  const std::size_t open = std::min(call.find("<<<"), call.size());
  const std::size_t close = std::min(call.find(">>>", open), call.size());
  const Words passed = words_in(call.substr(0, open) + " " + call.substr(close));
  const Words all = words_in(call);
  return !passed.contains("m") && !passed.contains("n") && !passed.contains("k") &&
         all.contains("m") == all.contains("n");
}

Piece piece_of(const std::string& call, const GpuSource& source, const Wishes& wishes) {
  const TokenList tokens(call, kCallFile);
  const Words words = words_in(call);
  const std::set<Argument> used = arguments_among(words);
  const auto uses = [&](Argument matrix, Argument list) {
    return used.contains(matrix) || used.contains(list);
  };
  if (!uses(Argument::kA, Argument::kListOfA) || !uses(Argument::kB, Argument::kListOfB) ||
      !uses(Argument::kC, Argument::kListOfC))
    throw InputError("the call {} must use the matrices A, B and C, by those names", shown(call));
  const Declaration* function = called_function(tokens.all(), source.outline());
  const auto takes = [&](const std::string& param) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      return lowercase(word) == param && arguments_among({word}).empty();
    });
  };
  Piece piece = make_piece(function != nullptr ? function->name() : first_name_called(tokens.all()),
                           source.reach_of_call(call), {}, source, wishes, takes);
  piece.kernel.spec = {source.file().typed, {call}};
  piece.kernel.invocation.call = call;
  piece.kernel.added_limits = limits_for(used);
  set_extras(piece.kernel, used);
  if (words.contains("scale_a_value")) piece.kernel.usual.scales = "tensor";
  if (has_fixed_shape(call)) piece.kernel.added_limits.square = false;
  choose_timing(piece.kernel, piece.reach, used.contains(Argument::kStream));
  piece.other_types = own_types(function, call, source);
  // A call that casts the matrices to pairs loads two reals at once.
  for (ElementType& type : piece.other_types) {
    if (words.contains("float2") || words.contains("double2")) type = type.part();
  }
  piece.types = wanted_types(piece.other_types, source, wishes);
  for (const ElementType type : fallback_types()) add_once(piece.other_types, type);
  piece.names_for = [function, &source](ElementType type, const std::string& c_dtype) {
    return type_names(type, function, source, c_dtype);
  };
  piece.registration = [call, &source](const std::string& entry, const std::string& id,
                                       const ParamValues& values, const TypeNames& names) {
    return registration_of(call, entry, id, values, names, source);
  };
  return piece;
}

}  // namespace

std::vector<Kernel> load_calls(const KernelFile& file, const Loading& loading, bool only_its_own) {
  const auto source = std::make_shared<GpuSource>(file, loading);
  Strings calls = file.spec.calls;
  std::erase_if(calls, [&](const std::string& call) {
    return only_its_own &&
           called_function(TokenList(call, kCallFile).all(), source->outline()) == nullptr;
  });
  for (const std::string& call : calls) {
    while (source->add_definitions_for(source->reach_of_call(call))) {
    }
  }
  std::vector<Piece> pieces;
  for (const std::string& call : calls) pieces.push_back(piece_of(call, *source, loading.wishes));
  return build_pieces(source, std::move(pieces), loading).kernels;
}

}  // namespace gemmlab
