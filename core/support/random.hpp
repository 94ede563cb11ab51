// Random numbers by position, so that any part of a matrix can be made on any core, and the same
// seed gives the same data with every standard library.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

namespace gemmlab {

class RandomField {
 public:
  explicit RandomField(std::uint64_t seed) : key_(scramble(seed)) {}

  // A field that a kernel cannot predict.
  static RandomField secret() {
    static const RandomField source(std::uint64_t{std::random_device{}()} << 32 |
                                    std::random_device{}());
    static std::atomic<std::uint64_t> drawn = 0;
    return source.branch(drawn++);
  }

  [[nodiscard]] RandomField branch(std::uint64_t label) const { return RandomField(bits(label)); }

  [[nodiscard]] std::uint64_t bits(std::uint64_t at) const {
    return scramble(key_ + (at + 1) * 0x9E3779B97F4A7C15);
  }

  [[nodiscard]] std::uint64_t below(std::uint64_t limit, std::uint64_t at) const {
    return bits(at) % limit;
  }

  // In [-1, 1]. Drawn from 64 bits, so that small values have full significands too.
  [[nodiscard]] double uniform(std::uint64_t at) const {
    return static_cast<double>(static_cast<std::int64_t>(bits(at))) * 0x1p-63;
  }

  [[nodiscard]] double normal(std::uint64_t at) const {
    const double radius = static_cast<double>((bits(2 * at) >> 11) + 1) * 0x1p-53;
    return std::sqrt(-2 * std::log(radius)) * std::cos(std::numbers::pi * uniform(2 * at + 1));
  }

 private:
  // SplitMix64's finaliser.
  static std::uint64_t scramble(std::uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }

  std::uint64_t key_;
};

template <class T>
void shuffle(std::vector<T>& items, const RandomField& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left, left)]);
}

}  // namespace gemmlab
