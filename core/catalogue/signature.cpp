#include "catalogue/signature.hpp"

#include <spdlog/fmt/fmt.h>

#include <cctype>

namespace gemmlab {
namespace {

using enum Argument;
using Places = std::vector<std::size_t>;
using NameTable = std::vector<std::pair<Argument, const char*>>;

// Splits a name such as "numARows" or "d_mat_a" into words, drops the `fillers`, and returns the
// rest sorted and in lower case.
std::string essence(const std::string& name, const Strings& fillers) {
  const auto is = [&](int (*test)(int), std::size_t at) {
    return at < name.size() && test(static_cast<unsigned char>(name[at])) != 0;
  };
  std::string parted;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is(std::isupper, at) && (!is(std::isupper, at - 1) || is(std::islower, at + 1)))
      parted += '_';
    parted += name[at];
  }
  Strings words = split(lowercase(parted), '_');
  std::erase(words, "");
  // A name of one word is kept, because a filler alone can be a name, such as D.
  for (const std::string& filler : fillers) {
    if (words.size() > 1) std::erase(words, filler);
  }
  std::ranges::sort(words);
  return joined(words, "_");
}

std::optional<Argument> looked_up(const std::string& word, const NameTable& table) {
  for (const auto& [argument, globs] : table) {
    for (const std::string& glob : split(globs, ' ')) {
      if (matches_glob(word, glob)) return argument;
    }
  }
  return {};
}

std::string pointer_word(const std::string& name) {
  return essence(
      name, {"ptr", "dev",    "device", "gpu", "mat",   "matrix", "global", "gmem", "gm", "data",
             "buf", "tensor", "array",  "in",  "input", "d",      "g",      "h",    "m",  "p"});
}

std::optional<Argument> scalar_named(const std::string& name) {
  return looked_up(lowercase(name), {{kAlpha, "*alpha* alfa"}, {kBeta, "*beta*"}});
}

std::optional<Argument> matrix_named(const std::string& name) {
  return looked_up(pointer_word(name),
                   {{kA, "a [dp]a mata lhs left in1 input1 mat1"},
                    {kB, "b [dp]b matb rhs right in2 input2 mat2"},
                    {kC, "c [dp]c matc d out output c_out* res result dst dest"}});
}

std::optional<Argument> integer_named(const std::string& name) {
  const std::string word = essence(
      name, {"num", "size", "dim", "len", "matrix", "mat", "global", "total", "of", "param"});
  const std::string plain = replaced(
      replaced(replaced(replaced(word, "columns", "col"), "cols", "col"), "rows", "row"), "_", "");
  return looked_up(
      plain,
      {{kM, "m mm ldm row nrow height ha ah hc ch [ac]row row[ac] [ac]nrow [ac]height"},
       {kN, "n nn ldn col ncol coln width wb bw wc cw [bc]col col[bc] [bc]coln [bc]width"},
       {kK,
        "k kk kld depth inner common wa aw hb bh acol cola acoln awidth brow rowb bnrow bheight"},
       {kLda, "lda ald astride stridea apitch pitcha"},
       {kLdb, "ldb bld bstride strideb bpitch pitchb"},
       {kLdc, "ld[cd] cld cstride stridec cpitch pitchc"}});
}

class Binder {
 public:
  Binder(const Signature& signature, const ParamSweeps& sweeps)
      : signature_(signature), binding_{std::vector(signature.kinds.size(), kSetting)} {
    for (std::size_t at = 0; at < signature.names.size(); ++at) sort_in(at, sweeps);
    bind_matrices();
    bind_scalars();
    bind_sizes();
    for (const std::size_t at : others_)
      doubt(
          fmt::format("nothing says what {} is{}", label(at),
                      signature.kinds[at] == ParameterKind::kInteger && !signature.names[at].empty()
                          ? " (--set can give it a value)"
                          : ""));
  }

  [[nodiscard]] const Binding& binding() const { return binding_; }

 private:
  [[nodiscard]] std::string label(std::size_t at) const {
    return signature_.names[at].empty() ? fmt::format("parameter {}", at + 1)
                                        : signature_.names[at];
  }
  [[nodiscard]] std::string labels(const Places& places) const {
    Strings names;
    for (const std::size_t at : places) names.push_back(label(at));
    return listed(names);
  }
  [[nodiscard]] bool has(Argument argument) const {
    return std::ranges::count(binding_.arguments, argument) > 0;
  }
  void doubt(const std::string& text) {
    binding_.doubt += (binding_.doubt.empty() ? "" : ", and ") + text;
  }
  void assign(const Places& places, const std::vector<Argument>& arguments) {
    for (std::size_t i = 0; i < std::min(places.size(), arguments.size()); ++i)
      binding_.arguments[places[i]] = arguments[i];
  }

  // Kernels with these common parameter lists are bound by position where their names are unclear.
  // In a form, * is a pointer, i an integer and r a real number.
  [[nodiscard]] bool has_usual_form() const {
    std::string form;
    for (const ParameterKind kind : signature_.kinds)
      form += kind == ParameterKind::kInteger ? 'i'
              : kind == ParameterKind::kReal  ? 'r'
              : is_pointer_kind(kind)         ? '*'
                                              : '?';
    return signature_.is_kernel &&
           contains(Strings{"***i", "***iii", "iiir**r*", "iiii**i*"}, form);
  }

  // A uint4 usually carries 16 bytes of anything. Beside one, the type of C is a guess too.
  [[nodiscard]] bool may_hold_another_type(std::size_t at) const {
    if (joined(signature_.casts, "").empty()) return false;
    const std::string& cast = signature_.casts[at];
    return contains(cast, "int") || (signature_.kinds[at] == ParameterKind::kOther &&
                                     (!cast.empty() || matrix_named(signature_.names[at])));
  }

  void sort_in(std::size_t at, const ParamSweeps& sweeps) {
    const std::string& name = signature_.names[at];
    const ParameterKind kind = signature_.kinds[at];
    const std::optional<Argument> scalar = scalar_named(name);
    if (kind == ParameterKind::kStream || kind == ParameterKind::kHandle) {
      binding_.arguments[at] = kind == ParameterKind::kStream ? kStream : kHandle;
    } else if (kind != ParameterKind::kOther && kind != ParameterKind::kTensor && scalar) {
      binding_.arguments[at] = *scalar;
    } else if (may_hold_another_type(at)) {
      matrices_.push_back(at);
      doubt(fmt::format("nothing says which type {} holds", label(at)));
    } else if (is_pointer_kind(kind) || kind == ParameterKind::kTensor) {
      matrices_.push_back(at);
    } else if (kind == ParameterKind::kReal ||
               (has_usual_form() && signature_.kinds.size() == 8 && at > 2)) {
      scalars_.push_back(at);
    } else if (kind != ParameterKind::kInteger) {
      others_.push_back(at);
    } else if (const std::optional<Argument> named = integer_named(name);
               named && *named >= kLda && !has_usual_form()) {
      binding_.arguments[at] = *named;
    } else if (named || !sweeps.contains(lowercase(name)) || has_usual_form()) {
      sizes_.push_back(at);
    }
  }

  void bind_matrices() {
    const bool returns_c =
        signature_.kinds.size() > signature_.names.size() && matrices_.size() == 2;
    binding_.has_matrices = matrices_.size() >= 3 || returns_c;
    if (!binding_.has_matrices)
      return doubt("it does not take three matrices of double, float, int, half or bfloat16");
    Places written = matrices_;
    std::erase_if(written, [&](std::size_t at) {
      return signature_.kinds[at] == ParameterKind::kInput ||
             (at < signature_.casts.size() && contains(signature_.casts[at], "const"));
    });
    Places inputs;
    for (const std::size_t at : matrices_) {
      const std::optional<Argument> named = matrix_named(signature_.names[at]);
      const bool is_only_output = !returns_c && written == Places{at};
      // A fourth matrix, as in D = alpha A B + beta C, is the same memory as C.
      const bool is_c = is_only_output || (named == kC && !returns_c &&
                                           (written.size() != 1 || matrices_.size() > 3));
      is_c ? assign({at}, {kC}) : inputs.push_back(at);
    }
    if (returns_c) binding_.arguments.back() = kC;
    if (inputs.size() == 2) {
      const bool is_swapped = matrix_named(signature_.names[inputs[0]]) == kB ||
                              matrix_named(signature_.names[inputs[1]]) == kA;
      // In A = B C, the names say nothing of the order.
      const bool has_third = matrix_named(signature_.names[inputs[1]]) == kC;
      return assign(inputs, is_swapped && !has_third ? std::vector{kB, kA} : std::vector{kA, kB});
    }
    std::string initials;
    for (const std::size_t at : matrices_) initials += pointer_word(signature_.names[at]);
    assign(matrices_, {kA, kB, kC});
    const bool names_inputs = matrices_.size() == 3 && initials.starts_with("ab");
    if (!has_usual_form() && !names_inputs && initials != "mnp")
      doubt(fmt::format("nothing says which of {} are A, B and C", labels(matrices_)));
  }

  void bind_scalars() {
    std::vector<Argument> missing{kAlpha, kBeta};
    std::erase_if(missing, [&](Argument scalar) { return has(scalar); });
    assign(scalars_, missing);
    if (!scalars_.empty() && !has_usual_form())
      doubt(fmt::format("nothing says whether {} is alpha or beta", label(scalars_.front())));
  }

  void bind_sizes() {
    const bool is_told = signature_.has_tensors();
    if (sizes_.empty() && !is_told) return doubt("it takes no size");
    if (sizes_.size() == 1 && !is_told) return assign(sizes_, {kN});
    Places unnamed;
    for (const std::size_t at : sizes_) {
      const std::optional<Argument> named = integer_named(signature_.names[at]);
      named ? assign({at}, {*named}) : unnamed.push_back(at);
    }
    const bool has_all = is_told || (has(kM) && has(kN) && has(kK));
    // A kernel can learn m or n from its grid.
    const bool has_enough =
        signature_.is_kernel && has(kK) && (has(kM) || has(kN)) && !has_usual_form();
    const bool has_one_side = sizes_.size() - unnamed.size() == 1 && sizes_.size() != 3;
    if (has_all || (has_enough && unnamed.empty()) || has_one_side) {
      others_.insert(others_.end(), unnamed.begin(), unnamed.end());
      return;
    }
    assign(sizes_, {kM, kN, kK});
    if (!has_usual_form())
      doubt(fmt::format("nothing says which of {} are m, n and k", labels(sizes_)));
  }

  const Signature& signature_;
  Binding binding_;
  Places matrices_, scalars_, sizes_, others_;  // those that are not yet bound
};

}  // namespace

Binding binding_for(const Signature& signature, const ParamSweeps& sweeps) {
  return Binder(signature, sweeps).binding();
}

std::optional<Argument> argument_named(const std::string& name) {
  for (const auto named : {scalar_named, matrix_named, integer_named}) {
    if (const std::optional<Argument> found = named(name)) return found;
  }
  return looked_up(lowercase(name), {{kStream, "*stream*"}, {kHandle, "*handle*"}});
}

std::string name_of(Argument argument) {
  return std::array{"A",   "B",   "C",     "m",    "n",      "k",      "lda",
                    "ldb", "ldc", "alpha", "beta", "stream", "handle", ""}
      .at(static_cast<std::size_t>(argument));
}

Limits limits_for(const std::set<Argument>& used) {
  const auto count = [&](std::initializer_list<Argument> some) {
    return std::ranges::count_if(some, [&](Argument one) { return used.contains(one); });
  };
  return {.square = count({kM, kN, kK}) % 3 != 0,
          .dense = count({kLda, kLdb, kLdc}) != 3,
          .product_only = count({kAlpha, kBeta}) == 0,
          .no_alpha = !used.contains(kAlpha),
          .no_beta = !used.contains(kBeta)};
}

}  // namespace gemmlab
