// How many moduli a launch takes, and so which tiles of C. More moduli hold wider data, until the
// native kernel is the faster way to do the tiles that need them.
#pragma once

#include "basis.hpp"
#include "guard.hpp"

namespace ozaki {

inline constexpr int kTileSide = 256;  // of C, for a cluster of two blocks
inline constexpr int kNativeTileSide = kTileSide / 2;

// The real values in an entry, which is also the number of planes for each modulus.
template <class T>
inline constexpr int kParts = gemmlab::kIsComplex<T> ? 2 : 1;
template <class T>
inline constexpr bool kHasFloats = std::is_same_v<gemmlab::PartOf<T>, float>;

// A and B are read in patches. Their depth counts real values.
inline constexpr int kPatchLines = 32, kPatchDepth = 128, kPatchValues = kPatchLines * kPatchDepth;

// The last complex moduli hold too few bits to be worth their workspace.
template <class T>
inline constexpr int kMostModuli = kHasFloats<T>            ? 10
                                   : gemmlab::kIsComplex<T> ? 18
                                                            : kAllModuli;
template <class T>
inline constexpr int kMostPlanes = kParts<T> * kMostModuli<T>;
template <class T>
inline constexpr int kMostWordsOf = kHasFloats<T> ? 2 : kMostWords;

// These match the error of a plain sum over k. The complex moduli are smaller.
template <class T>
inline constexpr int kModuliOfALargeProduct = kHasFloats<T>            ? 7
                                              : gemmlab::kIsComplex<T> ? 15
                                                                       : 14;

// A small C takes one more, because a vendor's library splits k there, which makes its error
// smaller. So does a short k in FP64, where the last roundings are a larger part of the error.
template <class T>
int usual_moduli(const gemmlab::Shape& shape) {
  const double entries = 1.0 * shape.m * shape.n;
  const bool is_small =
      kHasFloats<T> ? entries < 1024.0 * 1024 : shape.k < 1024 || entries < 2048.0 * 2048;
  return kModuliOfALargeProduct<T> + (is_small ? 1 : 0);
}

// The most bits that fit in as many words as `bits` take.
__host__ __device__ constexpr int filling_its_words(int bits) {
  return (bits + kBit) / (32 * kBit) * 32 * kBit + 31 * kBit - 1;
}
__host__ __device__ constexpr int words_for(int bits) { return (bits + kBit) / (32 * kBit) + 1; }

// In cycles. models/int8.hpp fills it in.
struct Costs {
  double converting, converting_a_modulus;
  double product, clusters;  // one tile for one modulus, and how many of those run at once
  double rebuilding_a_tile, rebuilding_a_modulus;
  double native_a_tile, native_for_some;  // The second comes on top, once.

  [[nodiscard]] __host__ __device__ double residues(int moduli) const {
    return converting + moduli * converting_a_modulus;
  }
  [[nodiscard]] __host__ __device__ double results(int moduli, double tiles) const {
    return std::ceil(tiles * moduli / clusters) * product +
           tiles * (rebuilding_a_tile + moduli * rebuilding_a_modulus);
  }
};

// A proof over a part of k is still a lower bound, and costs less.
struct Proof {
  int stride = 0;  // between the patches of a line that it takes, or 0 if the launch has no proof
  double cycles = 0;
};

// The tiles that need the same number of moduli.
struct Demand {
  int tiles = 0;
  Bits most;
};
using Demands = Demand[kAllModuli + 2];  // by that number

struct Grant {
  int moduli = 0;  // 0 leaves all of C to the native kernel
  Bits bits;
  double cycles = 0;

  [[nodiscard]] __host__ __device__ bool covers(Bits needed) const {
    return moduli > 0 && needed.a <= bits.a && needed.b <= bits.b;
  }
};

template <class T>
class Budget {
 public:
  // By Cauchy and Schwarz a sum is under P / 2 if the norms of its lines multiply to less. The 64th
  // of a bit that is held back covers the rounding of the lines and of their norms.
  explicit Budget(int usual_moduli) : usual_moduli_(usual_moduli) {
    double bits = -1;
    for (int count = 1; count <= kMostModuli<T>; ++count) {
      bits += std::log2(kModuli<kParts<T>>.at(count - 1));
      bits_[count] = static_cast<int>(bits * kBit) - 1;
    }
    // A second word for a fraction of a bit would slow the conversion for nothing.
    usual_bits_ =
        std::min(bits_[usual_moduli] / 2, filling_its_words(bits_[usual_moduli] / 2 - kBit));
  }

  [[nodiscard]] __host__ __device__ int usual_moduli() const { return usual_moduli_; }
  [[nodiscard]] __host__ __device__ int usual_bits() const { return usual_bits_; }

  // It is one more than the most if none are enough.
  [[nodiscard]] __host__ __device__ int moduli_for(Bits bits) const {
    int count = 1;
    for (int other = 1; other <= kMostModuli<T>; ++other)
      count += bits.a + bits.b > bits_[other] ? 1 : 0;
    return words_for(std::max(bits.a, bits.b)) > kMostWordsOf<T> ? kMostModuli<T> + 1 : count;
  }

  // Takes the tiles that need at most `needed` moduli, and leaves the rest to the native kernel.
  [[nodiscard]] __host__ __device__ Grant grant(const Demands& demands, int needed, int all_tiles,
                                                const Costs& costs) const {
    // The costs are fitted to the usual moduli. More of them take longer integers too.
    constexpr double kForLongerIntegers = 1.06;
    Demand taken;
    for (int count = 1; count <= needed; ++count) {
      taken = {taken.tiles + demands[count].tiles,
               {std::max(taken.most.a, demands[count].most.a),
                std::max(taken.most.b, demands[count].most.b)}};
    }
    const int moduli = moduli_for(taken.most);
    if (taken.tiles == 0 || moduli > kMostModuli<T>)
      return {0, {}, all_tiles * costs.native_a_tile};
    const int spare = (bits_[moduli] - taken.most.a - taken.most.b) / 2;
    const auto with_spare = [&](int bits) {
      return std::min(bits + spare, filling_its_words(bits));
    };
    const bool is_usual =
        moduli == usual_moduli_ && std::max(taken.most.a, taken.most.b) <= usual_bits_;
    const double int8 = costs.residues(moduli) + costs.results(moduli, taken.tiles);
    return {moduli,
            is_usual ? Bits{usual_bits_, usual_bits_}
                     : Bits{with_spare(taken.most.a), with_spare(taken.most.b)},
            int8 * (moduli > usual_moduli_ ? kForLongerIntegers : 1) +
                (all_tiles - taken.tiles) * costs.native_a_tile +
                (taken.tiles < all_tiles ? costs.native_for_some : 0)};
  }

 private:
  int usual_moduli_, usual_bits_;
  int bits_[kMostModuli<T> + 1] = {};  // for both operands together
};

}  // namespace ozaki
