#include "catalogue/signature.hpp"

#include <spdlog/fmt/fmt.h>

namespace gemmlab {
namespace {

using enum Argument;
using Places = std::vector<std::size_t>;

class Binder {
 public:
  Binder(const Signature& signature, const ParamSweeps& sweeps)
      : signature_(signature), binding_{std::vector(signature.kinds.size(), kSetting)} {
    find_batch(sweeps);
    for (std::size_t at = 0; at < signature.names.size(); ++at) sort_in(at, sweeps);
    bind_matrices();
    bind_lists();
    bind_scalars();
    bind_sizes();
    if (has(kScaleA) != has(kScaleB)) doubt("it takes the scales of only one operand");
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
    return signature_.is_kernel && !has(kBatchCount) &&
           place_of_bias(signature_.names) == signature_.names.size() &&
           contains(Strings{"***i", "***iii", "iiir**r*", "iiii**i*"}, form);
  }

  [[nodiscard]] std::optional<Argument> matrix_at(std::size_t at) const {
    const std::optional<Argument> part = part_of_layer(signature_.names[at], signature_.names);
    return part ? part : matrix_named(signature_.names[at]);
  }

  [[nodiscard]] std::optional<Argument> integer_at(std::size_t at) const {
    const std::optional<Argument> named = integer_named(signature_.names[at], is_batched_);
    return named == kBatchCount && !is_batched_ ? kM : named;
  }

  // A linear layer calls its m the batch too. So a count is one only beside m, n and k, or beside
  // one size for all three.
  void find_batch(const ParamSweeps& sweeps) {
    std::map<std::optional<Argument>, Places> integers;
    for (std::size_t at = 0; at < signature_.names.size(); ++at) {
      if (signature_.kinds[at] == ParameterKind::kInteger)
        integers[integer_named(signature_.names[at], true)].push_back(at);
    }
    const std::size_t sizes = integers[kM].size() + integers[kN].size() + integers[kK].size();
    Places counts = integers[kBatchCount];
    for (const std::size_t at : integers[std::nullopt]) {
      if (sizes == 3 &&
          contains(Strings{"b", "bs", "g", "groups", "l"}, integer_word(signature_.names[at])))
        counts.push_back(at);
    }
    std::erase_if(counts,
                  [&](std::size_t at) { return sweeps.contains(lowercase(signature_.names[at])); });
    const bool has_strides = !integers[kStrideA].empty();
    const bool has_count =
        !counts.empty() && (signature_.has_tensors() || has_strides || signature_.reads_grid_z ||
                            sizes == 3 || (sizes == 1 && integers[std::nullopt].size() != 1));
    if (has_count) binding_.arguments[counts.front()] = kBatchCount;
    is_batched_ = has_count || signature_.reads_grid_z || (has_strides && !integers[kLda].empty());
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
    const std::optional<Argument> scale = scale_named(name, signature_.names);
    if (binding_.arguments[at] == kBatchCount) return;
    if ((is_pointer_kind(kind) || kind == ParameterKind::kTensor) && !is_list_kind(kind) &&
        at == place_of_bias(signature_.names)) {
      binding_.arguments[at] = kBias;
    } else if (scale && (is_pointer_kind(kind) || kind == ParameterKind::kTensor ||
                         kind == ParameterKind::kReal)) {
      binding_.arguments[at] = *scale;
    } else if (kind == ParameterKind::kStream || kind == ParameterKind::kHandle) {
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
    } else if (integer_named(name) >= kBatchCount && sweeps.contains(lowercase(name))) {
      return;
    } else if (const std::optional<Argument> named = integer_at(at);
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
      return doubt(
          "it does not take three matrices of double, float, int, half, bfloat16 or a complex "
          "type, or two 8-bit "
          "ones and a wider C");
    Places written = matrices_;
    std::erase_if(written, [&](std::size_t at) {
      return signature_.kinds[at] == ParameterKind::kInput ||
             signature_.kinds[at] == ParameterKind::kInputList ||
             (at < signature_.casts.size() && contains(signature_.casts[at], "const"));
    });
    Places inputs;
    for (const std::size_t at : matrices_) {
      const std::optional<Argument> named = matrix_at(at);
      const bool is_only_output = !returns_c && written == Places{at};
      // A fourth matrix, as in D = alpha A B + beta C, is the same memory as C.
      const bool is_c = is_only_output || (named == kC && !returns_c &&
                                           (written.size() != 1 || matrices_.size() > 3));
      is_c ? assign({at}, {kC}) : inputs.push_back(at);
    }
    if (returns_c) binding_.arguments.back() = kC;
    if (inputs.size() == 2) {
      const bool is_swapped = matrix_at(inputs[0]) == kB || matrix_at(inputs[1]) == kA;
      // In A = B C, the names say nothing of the order.
      const bool has_third = matrix_at(inputs[1]) == kC;
      return assign(inputs, is_swapped && !has_third ? std::vector{kB, kA} : std::vector{kA, kB});
    }
    std::string initials;
    for (const std::size_t at : matrices_) initials += pointer_word(signature_.names[at]);
    assign(matrices_, {kA, kB, kC});
    const bool names_inputs = matrices_.size() == 3 && initials.starts_with("ab");
    if (!has_usual_form() && !names_inputs && initials != "mnp")
      doubt(fmt::format("nothing says which of {} are A, B and C", labels(matrices_)));
  }

  void bind_lists() {
    for (const std::size_t at : matrices_) {
      Argument& argument = binding_.arguments[at];
      if (!is_list_kind(signature_.kinds[at]) || argument > kC) continue;
      argument = static_cast<Argument>(static_cast<int>(kListOfA) + static_cast<int>(argument));
      // It may as well point to the rows of one matrix.
      if (!is_batched_)
        doubt(fmt::format("{} is an array of pointers with no batch count", label(at)));
    }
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
      const std::optional<Argument> named = integer_at(at);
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
  bool is_batched_ = false;
  Places matrices_, scalars_, sizes_, others_;  // those that are not yet bound
};

}  // namespace

Binding binding_for(const Signature& signature, const ParamSweeps& sweeps) {
  return Binder(signature, sweeps).binding();
}

void set_extras(Kernel& kernel, const std::set<Argument>& used) {
  const auto moves = [&](Argument stride, Argument list) {
    return used.contains(stride) || used.contains(list);
  };
  const bool a = moves(kStrideA, kListOfA), b = moves(kStrideB, kListOfB);
  const bool c = moves(kStrideC, kListOfC);
  kernel.extras = {.batches = used.contains(kBatchCount),
                   .batch_strides = c && (a || b),
                   .bias = used.contains(kBias),
                   .activation = true,
                   .scales = used.contains(kScaleA),
                   .needs_scales = used.contains(kScaleA),
                   .conjugates = true};
  if (kernel.extras.bias) kernel.usual.bias = "n";
  if (c && a != b) kernel.usual.broadcast = a ? "b" : "a";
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
