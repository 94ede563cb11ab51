#include "problems/inputs.hpp"

#include <algorithm>

#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

RandomField field_for(Operand operand, const Task& task) {
  return RandomField(task.seed).branch(task.m).branch(task.n).branch(task.k).branch(
      static_cast<int>(operand));
}

// The result is never zero, so that every term that a kernel drops shows.
double nonzero_integer(double value) {
  return std::copysign(std::max(1.0, std::ceil(std::fabs(value))), value);
}

// Two of every five rows of A, or columns of B, are zero.
bool in_zero_line(Operand operand, const Task& task, std::size_t at) {
  if (operand == Operand::kC) return false;
  return (operand == Operand::kA ? at / task.k : at % task.n) % 5 >= 3;
}

// Each row of A and column of B repeats one word whose bytes are at the end of their range, read
// as unsigned, signed or balanced digits. Sums of their products then overflow at the smallest k.
std::uint64_t extreme_word(const RandomField& random, Operand operand, const Task& task,
                           std::size_t at) {
  constexpr std::array<std::uint32_t, 4> kWords{0xFFFFFFFF, 0x80808080, 0x7F7F7F80, 0x7F7F7F7F};
  if (operand == Operand::kC) return random.bits(at);
  return kWords[(operand == Operand::kA ? at / task.k : at % task.n) % kWords.size()];
}

bool has_f16_range(const Task& task) {
  return task.settings.precision.has_f16_range || task.dtype == ElementType::of<Half>() ||
         task.dtype.is_8_bit();
}

constexpr int kMostShrinkage = 8;
constexpr int kFarInF16 = 2;  // `huge` entries of A and B are under 2 to this power

// Returns how many times A and B are each halved, so that no result exceeds half of FP16's range.
int shrinkage_for_range(const Task& task) {
  const bool can_overflow = task.dtype_of_c() == ElementType::of<Half>() ||
                            (task.dtype.has_wider_sums() && task.settings.precision.has_f16_range);
  if (!can_overflow) return 0;
  const double terms = has_random_signs(task) ? kRareFactor * (std::sqrt(task.k) + 3) : task.k;
  const double largest = std::ldexp(terms * std::max(1.0, std::fabs(task.settings.alpha)),
                                    task.settings.inputs == "huge" ? 2 * kFarInF16 : 0);
  return std::max(0, static_cast<int>(std::ceil((std::log2(largest) - 15) / 2)));
}

// An activation does its work where x is about 1. On much larger sums, a bounded one would show
// only their signs.
int shrinkage(const Task& task) {
  if (task.own_matrices != nullptr) return 0;
  const double usual_sum = has_random_signs(task) ? std::sqrt(task.k) / 3 : task.k;
  const double usual_x = std::max(1.0, usual_sum * std::fabs(task.settings.alpha));
  return std::max(
      shrinkage_for_range(task),
      task.settings.has_activation()
          ? std::min(static_cast<int>(std::lround(std::log2(usual_x) / 2)), kMostShrinkage)
          : 0);
}

template <class T>
void fill_real(std::span<T> values, Operand operand, const Task& task) {
  const RandomField random = field_for(operand, task);
  const RandomField exponents = random.branch(0);
  const std::string& kind = task.settings.inputs;
  // Tiny and huge entries are scaled by 2 to the power `far`, a quarter of the largest exponent.
  // Their products then stay well away from overflow and underflow.
  const bool is_like_f16 = has_f16_range(task);
  const int range = task.settings.precision.digits == 0 ? std::numeric_limits<T>::max_exponent
                                                        : std::numeric_limits<float>::max_exponent;
  const int far = (is_like_f16 ? kFarInF16 : range / 4) * (operand == Operand::kC ? 2 : 1);
  if (kind == "normal") {
    fill_with(values, operand, task, [&](std::size_t at) { return random.normal(at); });
  } else if (kind == "wide") {
    fill_with(values, operand, task, [&](std::size_t at) {
      return random.uniform(at) / 2 *
             std::exp((is_like_f16 ? 0.4 : 4) * std::clamp(exponents.normal(at), -5.0, 5.0));
    });
  } else if (kind == "skewed" && operand != Operand::kC) {
    // The operands are A D and D^-1 B, for a diagonal D of a wide range. So the factors differ
    // greatly in size, but every term of a sum matters.
    const RandomField diagonal = field_for(Operand::kA, task).branch(1);
    fill_with(values, operand, task, [&](std::size_t at) {
      const bool is_a = operand == Operand::kA;
      const auto exponent =
          static_cast<int>(diagonal.uniform(is_a ? at % task.k : at / task.n % task.k) * far / 2);
      return std::ldexp(random.uniform(at), is_a ? exponent : -exponent);
    });
  } else if (kind == "extreme") {
    fill_with(values, operand, task,
              [&](std::size_t at) { return 1 - std::fabs(random.uniform(at)) / 16; });
  } else if (kind == "sparse" && operand != Operand::kC) {
    fill_with(values, operand, task,
              [&](std::size_t at) { return exponents.below(4, at) == 0 ? random.uniform(at) : 0; });
  } else if (kind == "triangular" && operand == Operand::kA) {
    fill_with(values, operand, task, [&](std::size_t at) {
      return at % task.k <= at / task.k % task.m ? random.uniform(at) : 0;
    });
  } else if (kind == "zero_rows") {
    fill_with(values, operand, task, [&](std::size_t at) {
      return in_zero_line(operand, task, at) ? 0 : random.uniform(at);
    });
  } else {
    const double scale = std::ldexp(1.0, kind == "tiny" ? -far : kind == "huge" ? far : 0);
    fill_with(values, operand, task, [&](std::size_t at) { return random.uniform(at) * scale; });
  }
}

template <class T>
void fill_own(std::span<T> values, Operand operand, const Task& task) {
  const std::string bytes =
      read_file(fs::path(task.own_matrices->folder) / (operand == Operand::kA ? "A" : "B"));
  fill_with(values, operand, task, [&](std::size_t at) {
    double value = 0;  // for the imaginary parts of a real matrix
    if (at < bytes.size() / sizeof value)
      std::memcpy(&value, &bytes[at * sizeof value], sizeof value);
    return value;
  });
}

double largest_of(ElementType type) {
  return type.part().visit([]<class T>(T /*element*/) -> double {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::numeric_limits<T>::max();
    } else {
      // The largest is the last finite one among the codes that have no sign.
      using Code = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
      Code code = std::numeric_limits<Code>::max() / 2;
      while (!std::isfinite(static_cast<float>(std::bit_cast<T>(code)))) --code;
      return static_cast<float>(std::bit_cast<T>(code));
    }
  });
}

void require_room_for(const OwnMatrices& own, const Task& task) {
  const std::string type = task.dtype.name();
  if (task.settings.has_scales()) throw Declined("your matrices have no scales");
  if (own.dtype.is_complex() && !task.dtype.is_complex())
    throw Declined("your matrices are complex, and this case is in " + type);
  if ((task.dtype.is_integer() && !own.is_whole) || own.largest_entry > largest_of(task.dtype))
    throw Declined(type + " cannot hold the entries of your matrices");
  const double alpha = std::max(1.0, std::hypot(task.settings.alpha, task.settings.alpha_imag));
  if (!task.sum_type().is_integer() && alpha * own.largest_sum > largest_of(task.dtype_of_c()))
    throw Declined("the product of your matrices could overflow a C of " +
                   task.dtype_of_c().name());
}

}  // namespace

template <class T>
void fill_measured(std::span<T> values, Operand operand, const Task& task) {
  if (task.own_matrices != nullptr && operand != Operand::kC)
    return fill_own(values, operand, task);
  if constexpr (std::is_integral_v<T>) {
    const RandomField random = field_for(operand, task);
    const bool zeros = task.settings.inputs == "zero_rows";
    const bool extreme = task.settings.inputs == "extreme";
    fill_with(values, operand, task, [&](std::size_t at) -> std::uint64_t {
      if (extreme) return extreme_word(random, operand, task, at);
      return zeros && in_zero_line(operand, task, at) ? 0 : random.bits(at);
    });
  } else {
    fill_real(values, operand, task);
    const int halvings = operand == Operand::kC ? 0 : shrinkage(task);
    if (halvings == 0) return;
    const T scale = std::ldexp(T(1), -halvings);
    for (T& value : values) value *= scale;
  }
}

template <class T>
void fill_exact(std::span<T> values, Operand operand, const Task& task) {
  constexpr std::size_t kLargeEvery = 510;
  const RandomField random = field_for(operand, task).branch(2);
  // Three parts of a sum each get this budget: the small terms, those with a large entry of A, and
  // those with a large entry of B. Times alpha, their total is under half of what T holds exactly,
  // which leaves a bit for methods that add before they multiply. A complex sum has twice the
  // terms, alpha has two parts, and such methods gain twice as much there.
  const double budget =
      std::ldexp(1.0, task.settings.precision.digits_or(ElementType::of<T>().sum().digits()) -
                          (task.dtype.is_complex() ? 7 : 4));
  const double small = std::clamp(std::floor(std::sqrt(budget / task.k)), 1.0, 4.0);
  const auto thinning = static_cast<std::size_t>(std::ceil(task.k / budget));
  const double large =
      std::max(1.0, std::floor(budget / small / std::ceil(1.0 * task.k / kLargeEvery)));
  const std::size_t stagger = std::max<std::size_t>(1, thinning / task.m);
  fill_with(values, operand, task, [&](std::size_t at) {
    const bool is_a = operand == Operand::kA;
    const std::size_t step = is_a ? at % task.k : at / task.n % task.k;
    const std::size_t line = is_a ? at / task.k : at % task.n;
    // In a long sum most of A is 0. The rows keep different steps, and all keep the last.
    if (is_a && (step + line * stagger) % thinning != 0 &&
        step + 1 != static_cast<std::size_t>(task.k))
      return 0.0;
    // A's large entries are at even steps of k and B's at odd ones, so that no term has two.
    const bool is_large = operand != Operand::kC && thinning == 1 && !task.settings.symmetric &&
                          (step + 14 * line) % kLargeEvery == (is_a ? 0 : 1);
    return nonzero_integer(random.uniform(at) * (is_large ? large : small));
  });
}

template <class T>
void fill_integers(std::span<T> values, Operand operand, const Task& task, double limit) {
  const RandomField random = field_for(operand, task).branch(2);
  fill_with(values, operand, task,
            [&](std::size_t at) { return nonzero_integer(random.uniform(at) * limit); });
}

double exact_scalar(double scalar, double size) {
  return scalar == 0 || std::fabs(scalar) == 1 ? scalar : std::copysign(size, scalar);
}

void require_room_in_c(const Task& task) {
  // Within these limits, the data stay well above FP16's subnormals, and beta C well below its
  // largest value.
  constexpr double kLargestScalar = 1024;
  if (task.dtype.is_integer() && !task.sum_type().is_integer() && !task.settings.has_scales() &&
      task.settings.has_activation())
    throw Declined("unscaled integers are too large to test an activation; try --scales tensor");
  if (task.own_matrices != nullptr) require_room_for(*task.own_matrices, task);
  if (task.dtype_of_c() != ElementType::of<Half>()) return;
  if (std::max(std::fabs(task.settings.alpha), std::fabs(task.settings.beta)) > kLargestScalar ||
      shrinkage(task) > kMostShrinkage)
    throw Declined(
        "the results could overflow an f16 C; lower alpha and beta, or try --c-dtype f32");
}

double usual_peak(const Task& task) {
  const bool is_larger = contains(Strings{"normal", "wide", "huge"}, task.settings.inputs);
  return std::ldexp(is_larger ? 4 : 1, -shrinkage(task));
}

bool has_random_signs(const Task& task) {
  return !task.dtype.is_integer() && task.settings.inputs != "extreme" &&
         task.own_matrices == nullptr;
}

// Signs and low digits change, which leaves each kind of data what it is.
Variation variation_for(ElementType type, Operand operand, const Task& task) {
  constexpr std::uint64_t kLowBitsOfBytes = 0x03030303;
  constexpr int kKeptDigits = 5;
  const bool is_symmetric = task.settings.symmetric && operand != Operand::kC;
  if (type.is_integer())
    return is_symmetric ? Variation{~kLowBitsOfBytes, 0, kLowBitsOfBytes}
                        : Variation{~kLowBitsOfBytes, kLowBitsOfBytes};
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.bytes() - 1);
  const std::uint64_t exponent = sign - (std::uint64_t{1} << (type.digits() - 1));
  const std::uint64_t low = (std::uint64_t{1} << std::max(1, type.digits() - kKeptDigits)) - 1;
  if (is_symmetric) return {exponent, 0, low | sign};
  // The user's data keep their digits, and each sum its terms. Only rows of A and columns of B
  // change sign.
  if (task.own_matrices != nullptr && operand != Operand::kC) {
    const bool is_a = operand == Operand::kA;
    return {exponent, sign, 0,
            std::int64_t{task.dtype.parts()} * (task.has_k_inner(is_a) ? task.k : 1),
            is_a ? task.m : task.n};
  }
  return has_random_signs(task) ? Variation{exponent, low | sign} : Variation{exponent, low, sign};
}

#define GEMMLAB_INSTANTIATE_(T, ...)                               \
  template void fill_measured(std::span<T>, Operand, const Task&); \
  template void fill_exact(std::span<T>, Operand, const Task&);    \
  template void fill_integers(std::span<T>, Operand, const Task&, double);
GEMMLAB_SUM_TYPES(GEMMLAB_INSTANTIATE_)
#undef GEMMLAB_INSTANTIATE_

}  // namespace gemmlab
