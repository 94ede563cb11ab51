#include "problems/inputs.hpp"

#include <algorithm>

#include "support/parallel.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

RandomField field_for(Operand operand, const Task& task) {
  return RandomField(task.seed).branch(task.m).branch(task.n).branch(task.k).branch(
      static_cast<int>(operand));
}

// `make` takes an entry's place in row-major order. So the matrix is the same in every layout, and
// so are the sums along its rows, on which exactness depends.
template <class T, class Make>
void fill_with(std::span<T> values, Operand operand, const Task& task, Make make) {
  const GemmLayout layout = task.settings.layout;
  const bool by_columns = std::array{layout.a_by_columns, layout.b_by_columns,
                                     layout.c_by_columns}[static_cast<int>(operand)];
  const std::size_t rows = operand == Operand::kB ? task.k : task.m;
  const std::size_t columns = operand == Operand::kA ? task.k : task.n;
  const std::size_t reordered = by_columns ? rows * columns : 0;
  parallel_for(values.size(), 2, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at)
      values[at] = static_cast<T>(make(at < reordered ? at % rows * columns + at / rows : at));
  });
}

// Never zero, so that every term that a kernel drops shows.
double nonzero_integer(double drawn) {
  return std::copysign(std::max(1.0, std::ceil(std::fabs(drawn))), drawn);
}

// Two of every five rows of A, or columns of B: neighbours, so that one survives a draw's shift.
bool in_zero_line(Operand operand, const Task& task, std::size_t at) {
  if (operand == Operand::kC) return false;
  return (operand == Operand::kA ? at / task.k : at % task.n) % 5 >= 3;
}

// Each row of A and column of B repeats one word whose bytes are at the end of their range, read
// as unsigned, signed or balanced digits. Sums of their products then overflow at the smallest k.
std::uint64_t extreme_word(const RandomField& random, Operand operand, const Task& task,
                           std::size_t at) {
  constexpr std::array<std::uint32_t, 4> kWords{0xFFFFFFFF, 0x80808080, 0x7F7F7F80, 0x7F7F7F7F};
  constexpr std::size_t kRandomEvery = 1021;  // so that the draws differ
  if (at % kRandomEvery == 0 || operand == Operand::kC) return random.bits(at);
  return kWords[(operand == Operand::kA ? at / task.k : at % task.n) % kWords.size()];
}

template <class T>
void fill_real(std::span<T> values, Operand operand, const Task& task) {
  const RandomField random = field_for(operand, task);
  const RandomField exponents = random.branch(0);
  const std::string& kind = task.settings.inputs;
  // Products then stay half of the exponent range away from both ends.
  const int far = std::numeric_limits<T>::max_exponent / 4 * (operand == Operand::kC ? 2 : 1);
  if (kind == "normal") {
    fill_with(values, operand, task, [&](std::size_t at) { return random.normal(at); });
  } else if (kind == "wide") {
    fill_with(values, operand, task, [&](std::size_t at) {
      return random.uniform(at) / 2 * std::exp(4 * std::clamp(exponents.normal(at), -5.0, 5.0));
    });
  } else if (kind == "skewed" && operand != Operand::kC) {
    // A D and D^-1 B, for a wide diagonal D: every term of a sum matters, whatever its factors.
    const RandomField diagonal = field_for(Operand::kA, task).branch(1);
    fill_with(values, operand, task, [&](std::size_t at) {
      const bool is_a = operand == Operand::kA;
      const auto exponent =
          static_cast<int>(diagonal.uniform(is_a ? at % task.k : at / task.n) * far / 2);
      return std::ldexp(random.uniform(at), is_a ? exponent : -exponent);
    });
  } else if (kind == "extreme") {
    fill_with(values, operand, task,
              [&](std::size_t at) { return 1 - std::fabs(random.uniform(at)) / 16; });
  } else if (kind == "zero_rows") {
    fill_with(values, operand, task, [&](std::size_t at) {
      return in_zero_line(operand, task, at) ? 0 : random.uniform(at);
    });
  } else {
    const double scale = std::ldexp(1.0, kind == "tiny" ? -far : kind == "huge" ? far : 0);
    fill_with(values, operand, task, [&](std::size_t at) { return random.uniform(at) * scale; });
  }
}

}  // namespace

template <class T>
void fill_measured(std::span<T> values, Operand operand, const Task& task) {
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
  }
}

template <class T>
void fill_exact(std::span<T> values, Operand operand, const Task& task) {
  constexpr std::size_t kLargeEvery = 509;  // a prime, so that they fall in every column
  const RandomField random = field_for(operand, task).branch(2);
  // The small terms and the large ones each get this much. With alpha = 3 that is under half of
  // what T holds exactly, which leaves a bit for methods that add before they multiply.
  const double budget = std::ldexp(1.0, ElementType::of<T>().sum().digits() - 4);
  const double small = std::clamp(std::floor(std::sqrt(budget / task.k)), 1.0, 4.0);
  const auto thinning = static_cast<std::size_t>(std::ceil(task.k / budget));
  const double large =
      std::max(1.0, std::floor(budget / small / std::ceil(1.0 * task.k / kLargeEvery)));
  fill_with(values, operand, task, [&](std::size_t at) {
    double limit = small;
    if (operand == Operand::kA && at % thinning != 0) return 0.0;
    if (operand == Operand::kA && at % kLargeEvery == 0 && thinning == 1) limit = large;
    return nonzero_integer(random.uniform(at) * limit);
  });
}

template <class T>
void fill_integers(std::span<T> values, Operand operand, const Task& task, double limit) {
  const RandomField random = field_for(operand, task).branch(2);
  fill_with(values, operand, task,
            [&](std::size_t at) { return nonzero_integer(random.uniform(at) * limit); });
}

double exact_scalar(double scalar) {
  return scalar == 0 || std::fabs(scalar) == 1 ? scalar : std::copysign(3.0, scalar);
}

#define GEMMLAB_INSTANTIATE_(T, ...)                               \
  template void fill_measured(std::span<T>, Operand, const Task&); \
  template void fill_exact(std::span<T>, Operand, const Task&);    \
  template void fill_integers(std::span<T>, Operand, const Task&, double);
GEMMLAB_ELEMENT_TYPES(GEMMLAB_INSTANTIATE_)

}  // namespace gemmlab
