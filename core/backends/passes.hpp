// The two passes over whole matrices that go with each timed launch: new inputs before it, and a
// scan of its result after it. Their steps are constexpr, so a GPU and the host run the same code.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <tuple>

#include <gemmlab/elements.hpp>
#include <gemmlab/scales.hpp>
#include <gemmlab/unpairing.hpp>

// Unrolled, the passes would push the timed kernel out of a GPU's instruction cache.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define GEMMLAB_SHORT_CODE _Pragma("unroll 1")
#else
#define GEMMLAB_SHORT_CODE
#endif

namespace gemmlab {

// The bits in which the sets of inputs differ. An entry with none of the `anchor` bits, such as a
// zero, never changes, so the data keep their structure.
struct Variation {
  std::uint64_t anchor = 0;
  std::uint64_t each = 0;  // these change in each entry on its own
  std::uint64_t all = 0;   // and these in all entries together
  // If `run` is not 0, `each` is for whole lines. In memory, runs of that many entries belong to
  // the lines in turn.
  std::int64_t run = 0, lines = 0;
};

// Turns the values that one key gives into those of another. The key 0 gives them as they were
// made.
struct Redraw {
  void* values;
  ElementType type;
  std::int64_t count;
  Variation variation;
  std::uint64_t from, to;

  template <class T>
  constexpr void change(std::int64_t at) const {
    using BySize = std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;
    using Word = std::tuple_element_t<std::countr_zero(sizeof(T)), BySize>;
    using Wide = std::common_type_t<Word, unsigned>;
    constexpr int kWideBits = 8 * sizeof(Wide);
    T& value = static_cast<T*>(values)[at];
    const Wide word = std::bit_cast<Word>(value);
    const auto count_on =
        static_cast<Wide>((variation.run == 0 ? at : at / variation.run % variation.lines) + 1);
    const Wide own = count_on * static_cast<Wide>(from) ^ count_on * static_cast<Wide>(to);
    const Wide flips = (own >> (kWideBits - 8 * sizeof(T)) & static_cast<Wide>(variation.each)) |
                       static_cast<Wide>((from ^ to) & variation.all);
    // With no comparison, which not every processor has for vectors of 64-bit lanes.
    const Wide anchored = word & static_cast<Wide>(variation.anchor);
    const Wide if_anchored = 0 - ((anchored | (0 - anchored)) >> (kWideBits - 1));
    value = std::bit_cast<T>(static_cast<Word>(word ^ (flips & if_anchored)));
  }
};

// Finds the scale of each entry of a dense operand.
struct OperandScaling {
  Scales scales = {};
  int inner = 1;  // the entries of one row in memory
  bool k_is_inner = true;

  [[nodiscard]] constexpr float of_entry(std::int64_t at) const {
    if (!scales.exist()) return 1;
    const auto outer = static_cast<unsigned>(at / inner),
               within = static_cast<unsigned>(at % inner);
    return k_is_inner ? scales.at(outer, within) : scales.at(within, outer);
  }
};

// Makes the numbers that the entries of an 8-bit operand stand for. The scan and the verdict read
// only those, and so need to know nothing of scales.
struct Widening {
  const void* entries;
  ElementType type;
  std::int64_t count;
  OperandScaling scaling;
  void* values;
  bool makes_integers;  // and not floats

  template <class T>
  constexpr void widen(std::int64_t at) const {
    if constexpr (kIs8Bit<T>) {
      const float value =
          static_cast<float>(static_cast<const T*>(entries)[at]) * scaling.of_entry(at);
      if (makes_integers) static_cast<int*>(values)[at] = static_cast<int>(value);
      if (!makes_integers) static_cast<float*>(values)[at] = value;
    }
  }
};

// The type in which a scan finds entries of the type T.
template <class T>
using Scanned = std::conditional_t<kIs8Bit<T>, SumOf<T>, T>;

// Equal matrices at equal distances. The steps count entries.
struct ScanMatrix {
  const void* start = nullptr;
  ElementType type = {};
  std::int64_t row_step = 0, column_step = 0, block_step = 0;
  int bits = 0;  // of each integer, if several are packed in a word
  bool is_signed = false;

  template <class T>
  [[nodiscard]] constexpr auto at(std::int64_t place) const {
    if constexpr (std::is_integral_v<T>) {
      const auto* words = static_cast<const unsigned*>(start);
      if (bits == 0) return words[place];
      const unsigned top = words[place * bits / 32] << (32 - bits - place * bits % 32);
      return is_signed ? static_cast<unsigned>(static_cast<int>(top) >> (32 - bits))
                       : top >> (32 - bits);
    } else {
      return static_cast<SumOf<T>>(static_cast<const T*>(start)[place]);
    }
  }
};

// Freivalds' test of C = alpha A B + beta C0, for each *cell*: a run of neighbouring entries in a
// row of C. It finds the cell whose weighted sum is furthest from what it should be, and leaves the
// verdict on that cell to the host. So it needs no tolerance.
struct Scan {
  // The first three make the test. It cannot see through an activation, so for that the last step
  // computes each entry of A B alone.
  enum class Step : std::uint8_t { kOfB, kOfA, kOfC, kProducts };

  ScanMatrix a = {}, b = {}, c0 = {}, c = {};
  std::int64_t rows = 0, columns = 0, depth = 0;  // of one block
  double alpha = 1, beta = 0;
  std::int64_t blocks = 1, blocks_of_b = 1, term_count = 1;
  // In a stack, block i of C sums the terms from first_terms[i] up to first_terms[i + 1]. A term is
  // two numbers: those of its blocks of A and of B.
  const int *first_terms = nullptr, *terms = nullptr;
  const int* origins = nullptr;  // for each column of C, that of C0, if they differ
  ScanMatrix bias = {};          // in the type of the sums

  std::int64_t width = 0, segments = 0;  // the entries of a cell, and the cells of a row
  std::int64_t parts = 1;                // into which a long sum is cut
  std::uint64_t key = 0;                 // of the weights
  double least_size = 0;                 // so that an underflow is no large error
  double poison = NAN;                   // what an entry holds if it was never written
  void *sums_of_b = nullptr, *sums_of_a = nullptr;

  [[nodiscard]] ElementType type_read_by(Step step) const {
    return (step == Step::kOfB ? b : step == Step::kOfC ? c : a).type;
  }

  // An item takes `band` rows, which gives a processor independent sums to work on.
  [[nodiscard]] constexpr std::int64_t items(Step step, int band) const {
    if (step == Step::kOfB) return blocks_of_b * ((depth + band - 1) / band) * segments;
    return blocks * ((rows + band - 1) / band) * segments * (step == Step::kOfA ? parts : 1);
  }

  // The last step returns its worst cell, with that cell's error as a float in the upper half.
  template <Step Which, class T, int Band>
  constexpr std::uint64_t run(std::int64_t item) const {
    if constexpr (Which == Step::kOfB) weigh_b<T, Band>(item);
    if constexpr (Which == Step::kOfA) multiply_by_a<T, Band>(item);
    if constexpr (Which == Step::kProducts) multiply<T, Band>(item);
    if constexpr (Which == Step::kOfC) return compare_c<T, Band>(item);
    return 0;
  }

 private:
  template <class T>
  using Sum = std::conditional_t<std::is_integral_v<T>, unsigned, SumOf<T>>;

  template <int Band>
  struct Place {
    constexpr Place(const Scan& scan, std::int64_t item, std::int64_t rows, std::int64_t blocks)
        : segment(item % scan.segments),
          first(segment * scan.width),
          end(std::min(first + scan.width, scan.columns)) {
      const std::int64_t bands = (rows + Band - 1) / Band, band = item / scan.segments;
      block = band / bands % blocks;
      part = band / bands / blocks;
      for (int i = 0; i < Band; ++i) {
        row[i] = std::min(band % bands * Band + i, rows - 1);
        cell[i] = (block * rows + row[i]) * scan.segments + segment;
      }
    }
    std::int64_t segment, first, end, block = 0, part = 0;
    std::array<std::int64_t, Band> row = {}, cell = {};
  };

  // Unrolled, so that the sums stay in registers.
  template <int Band, class Work>
  static constexpr void for_band(const Work& work) {
    if constexpr (Band > 1) for_band<Band - 1>(work);
    work(Band - 1);
  }

  // An odd integer, or a real number of either sign between 1 and 1.25 in size. The bits are mixed,
  // because multiples of one key often sum to exactly 0, which hides an error that a cell shares.
  template <class Number>
  [[nodiscard]] constexpr Number weight(std::int64_t column) const {
    auto bits = static_cast<unsigned>((column + 1) * key >> 32);
    bits = (bits ^ bits >> 16) * 0x9E3779B1;
    bits ^= bits >> 16;
    if constexpr (std::is_integral_v<Number>) return bits | 1;
    return static_cast<Number>(std::bit_cast<float>((bits & 0x801FFFFF) | 0x3F800000));
  }

  template <class Number>
  static constexpr Number size_of(Number value) {
    if constexpr (std::is_integral_v<Number>) {
      return 0;
    } else {
      return std::fabs(value);
    }
  }

  // A cell of equal, huge entries would look right whenever its weights nearly cancel.
  template <class Number>
  [[nodiscard]] constexpr Number with_poison_as_nan(Number value) const {
    if constexpr (std::is_integral_v<Number>) {
      return value;
    } else {
      return value == static_cast<Number>(poison) ? NAN : value;
    }
  }

  template <class T, int Band>
  constexpr void weigh_b(std::int64_t item) const {
    const Place<Band> place(*this, item, depth, blocks_of_b);
    std::array<Sum<T>, Band> sums = {};
    GEMMLAB_SHORT_CODE
    for (std::int64_t column = place.first; column < place.end; ++column) {
      const std::int64_t top = place.block * b.block_step + column * b.column_step;
      const auto factor = weight<Sum<T>>(column);
      for_band<Band>([&](int i) { sums[i] += b.at<T>(top + place.row[i] * b.row_step) * factor; });
    }
    for (int i = 0; i < Band; ++i) static_cast<Sum<T>*>(sums_of_b)[place.cell[i]] = sums[i];
  }

  // For each cell and part, it stores the sum and the sum of the terms' sizes.
  template <class T, int Band>
  constexpr void multiply_by_a(std::int64_t item) const {
    const Place<Band> place(*this, item, rows, blocks);
    const std::int64_t first = terms != nullptr ? first_terms[place.block] : 0;
    const std::int64_t length =
        (terms != nullptr ? first_terms[place.block + 1] - first : 1) * depth;
    const std::int64_t end = length * (place.part + 1) / parts;
    std::array<Sum<T>, Band> sums = {}, sizes = {};
    GEMMLAB_SHORT_CODE
    for (std::int64_t done = length * place.part / parts; done < end;) {
      const std::int64_t term = first + done / depth, from = done % depth;
      const std::int64_t to = std::min(depth, from + end - done);
      const std::int64_t of_a = terms != nullptr ? terms[2 * term] : place.block;
      const std::int64_t of_b = terms != nullptr  ? terms[2 * term + 1]
                                : blocks_of_b > 1 ? place.block
                                                  : 0;
      GEMMLAB_SHORT_CODE
      for (std::int64_t step = from; step < to; ++step) {
        const std::int64_t top = of_a * a.block_step + step * a.column_step;
        const Sum<T> factor =
            static_cast<const Sum<T>*>(sums_of_b)[(of_b * depth + step) * segments + place.segment];
        for_band<Band>([&](int i) {
          const Sum<T> product = a.at<T>(top + place.row[i] * a.row_step) * factor;
          sums[i] += product;
          sizes[i] += size_of(product);
        });
      }
      done += to - from;
    }
    for (int i = 0; i < Band; ++i) {
      auto* stored = static_cast<Sum<T>*>(sums_of_a) + 2 * (place.cell[i] * parts + place.part);
      stored[0] = sums[i];
      stored[1] = sizes[i];
    }
  }

  // The same for cells of one entry, with no weights.
  template <class T, int Band>
  constexpr void multiply(std::int64_t item) const {
    const Place<Band> place(*this, item, rows, blocks);
    std::array<std::int64_t, Band> starts = {};
    for (int i = 0; i < Band; ++i)
      starts[i] = place.block * a.block_step + place.row[i] * a.row_step;
    const std::int64_t top = place.block * b.block_step + place.first * b.column_step;
    std::array<Sum<T>, Band> sums = {}, sizes = {};
    GEMMLAB_SHORT_CODE
    for (std::int64_t step = 0; step < depth; ++step) {
      const Sum<T> factor = b.at<T>(top + step * b.row_step);
      for_band<Band>([&](int i) {
        const Sum<T> product = a.at<T>(starts[i] + step * a.column_step) * factor;
        sums[i] += product;
        sizes[i] += size_of(product);
      });
    }
    for (int i = 0; i < Band; ++i) {
      static_cast<Sum<T>*>(sums_of_a)[2 * place.cell[i]] = sums[i];
      static_cast<Sum<T>*>(sums_of_a)[2 * place.cell[i] + 1] = sizes[i];
    }
  }

  template <class T, int Band>
  [[nodiscard]] constexpr std::uint64_t compare_c(std::int64_t item) const {
    using Number = Sum<T>;
    const Place<Band> place(*this, item, rows, blocks);
    const auto of_old = static_cast<Number>(static_cast<SumOf<T>>(beta));
    std::array<Number, Band> sums = {}, sizes = {};
    GEMMLAB_SHORT_CODE
    for (std::int64_t column = place.first; column < place.end; ++column) {
      const std::int64_t top = place.block * c.block_step + column * c.column_step;
      const std::int64_t old_top = place.block * c0.block_step +
                                   (origins != nullptr ? origins[column] : column) * c0.column_step;
      const auto factor = weight<Number>(column);
      for_band<Band>([&](int i) {
        const Number got = with_poison_as_nan(c.at<T>(top + place.row[i] * c.row_step));
        Number kept = of_old != 0 ? of_old * c0.at<T>(old_top + place.row[i] * c0.row_step) : 0;
        if (bias.start != nullptr)
          kept += bias.at<SumOf<T>>(place.row[i] * bias.row_step + column * bias.column_step);
        sums[i] += (got - kept) * factor;
        sizes[i] += size_of(got) + size_of(kept);
      });
    }
    std::uint64_t worst = 0;
    for (int i = 0; i < Band; ++i) {
      const float error = error_of<T>(place.cell[i], sums[i], sizes[i]);
      // A NaN, of either sign, then counts as the largest error.
      const std::uint64_t size = std::bit_cast<unsigned>(error) & 0x7FFFFFFF;
      worst = std::max(worst, size << 32 | static_cast<std::uint64_t>(place.cell[i]));
    }
    return worst;
  }

  // It is relative to the size of the cell's entries. Those may be small by chance, so the size of
  // their terms counts too.
  template <class T>
  [[nodiscard]] constexpr float error_of(std::int64_t cell, Sum<T> sum, Sum<T> size) const {
    const auto scale = static_cast<Sum<T>>(static_cast<SumOf<T>>(alpha));
    Sum<T> made = 0, size_of_terms = 0;
    GEMMLAB_SHORT_CODE
    for (std::int64_t part = cell * parts; part < (cell + 1) * parts; ++part) {
      made += static_cast<const Sum<T>*>(sums_of_a)[2 * part];
      size_of_terms += static_cast<const Sum<T>*>(sums_of_a)[2 * part + 1];
    }
    if constexpr (std::is_integral_v<T>) {
      return sum == scale * made ? 0 : 1;
    } else {
      const Sum<T> usual_term = size_of_terms / static_cast<Sum<T>>(depth + 1);
      return static_cast<float>((sum - scale * made) / (size + size_of(scale) * usual_term +
                                                        static_cast<Sum<T>>(least_size)));
    }
  }
};

// Runs the passes where the matrices are.
class Passes {
 public:
  virtual ~Passes() = default;
  virtual void redraw(const Redraw& redraw) = 0;
  virtual void widen(const Widening& widening) = 0;
  virtual void unpair(const Unpairing& unpairing) = 0;
  // Returns the largest result of the last step.
  virtual std::uint64_t scan(const Scan& scan) = 0;
  virtual void multiply(const Scan& scan) = 0;
};

}  // namespace gemmlab
