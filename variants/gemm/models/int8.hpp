// The time of the INT8 route's steps, which run one after the other.
#pragma once

#include "../complex/as_real.hpp"
#include "../ozaki/decision.hpp"
#include "hopper.hpp"
#include "vendor.hpp"

namespace models {

// What a product of any type takes before a real kernel can start.
template <class T>
double unpairing_cycles(const gemmlab::LayoutShape& shape, const Card& card) {
  if constexpr (gemmlab::kIsComplex<T>) {
    constexpr double kShareOfCopyRate = 0.75;
    return card.pass_cycles(as_real::plan_for<T>(shape).bytes_moved() / kShareOfCopyRate);
  } else {
    return 0;
  }
}

template <class T>
class Int8 {
  using Real = gemmlab::PartOf<T>;
  static constexpr int kParts = ozaki::kParts<T>;

 public:
  static constexpr std::array<const char*, 0> kParams{};
  static constexpr std::size_t kForms = 1;
  static constexpr const char* kWhyNoFormRuns = "C has too many tiles";

  static std::array<int, 0> values_of(std::size_t /*form*/) { return {}; }

  Int8(const gemmlab::LayoutShape& shape, const Card& card) : shape_(shape), card_(card) {}

  [[nodiscard]] std::set<int> parts_to_try(std::size_t /*form*/) const {
    constexpr double kMostTiles = 4e6, kMostPatches = 2e9;  // keep every index within 32 bits
    if (kParts * tile_count() > kMostTiles || kParts * k_ > INT32_MAX || m_ + n_ > kMostPatches ||
        values() / ozaki::kPatchValues > kMostPatches)
      return {};
    return {1};
  }

  // For usual data, which the survey converts itself. It must fetch long lines a second time.
  [[nodiscard]] Way way(std::size_t form, int /*parts*/) const {
    const int moduli = ozaki::usual_moduli<T>(shape_);
    const double passes = 2 - 1 / (1 + k_ * sizeof(T) / c_.cached_line_bytes);
    const double moving = card_.copying_cycles(operand_bytes() * passes + values() * moduli);
    return {form, 1,
            c_.launches + overlapped(moving / c_.converting_share, summing_cycles()) +
                step_costs().results(moduli, tile_count())};
  }

  // For data that the guard refuses. The survey converts lines in vain until it hears of the first
  // unusual one, which the clusters of its first round cannot. The proof, if it is tried, comes on
  // top.
  [[nodiscard]] double refused_cycles() const {
    constexpr double kLeastShare = 0.3, kLinesEach = 3 * ozaki::kPatchLines / 2.0;
    const double first_round = kLinesEach * card_.multiprocessors / std::clamp(k_ / 512, 1.0, 8.0);
    const double wasted = card_.copying_cycles(values() * ozaki::usual_moduli<T>(shape_)) *
                          std::clamp(first_round / (m_ + n_), kLeastShare, 1.0);
    return c_.launches +
           overlapped(card_.copying_cycles(operand_bytes()) / kSurveyingShare, summing_cycles()) +
           wasted + native_cycles();
  }

  // The fullest proof that, should it fail, still leaves the call close to the vendor's speed.
  [[nodiscard]] ozaki::Proof affordable_proof() const {
    constexpr int kLongestStride = 8;
    constexpr double kShareOfLaunches = 0.4;
    const double room =
        least_vendor_cycles<T>(shape_, card_) / kLeastShareOfVendor - refused_cycles();
    const double whole = converting_cycles(sizeof(Real) + 1.0 / kParts) +
                         std::ceil(tile_count() / clusters()) * product_cycles();
    for (int stride = 1; stride <= kLongestStride; stride *= 2) {
      const double cycles = kShareOfLaunches * c_.launches + whole / stride;
      if (cycles < room) return {stride, cycles};
    }
    return {};
  }

  // What the guard weighs on the device. The survey is behind it by then.
  [[nodiscard]] ozaki::Costs costs() const {
    const HopperConstants& native = card_.constants.hopper;
    ozaki::Costs all = step_costs();
    all.native_a_tile = native_cycles() / tile_count();
    all.native_for_some = 2 * (native.launch + native.second_kernel);
    return all;
  }

 private:
  // The shares of the card's copy rate that the first two steps reach when they run apart. The fit
  // cannot find them, as it only sees usual data.
  static constexpr double kSurveyingShare = 0.75, kLateConvertingShare = 0.85;

  [[nodiscard]] double operand_bytes() const {
    return (1.0 * shape_.m + shape_.n) * shape_.k * sizeof(T);
  }
  [[nodiscard]] double tile_count() const { return m_ / ozaki::kTileSide * n_ / ozaki::kTileSide; }
  [[nodiscard]] double values() const { return (m_ + n_) * k_ * kParts; }
  [[nodiscard]] double clusters() const { return std::floor(card_.multiprocessors / 2.0); }
  [[nodiscard]] double product_cycles() const { return k_ * c_.each_value_of_k + c_.epilogue; }

  // Without those of the native kernel, which take a search.
  [[nodiscard]] ozaki::Costs step_costs() const {
    constexpr double kTileValues = ozaki::kTileSide * ozaki::kTileSide * kParts;
    const auto rebuilding = [&](double bytes, double fp64_operations) {
      return overlapped(card_.copying_cycles(kTileValues * bytes) / c_.rebuilding_share,
                        fp64_cycles(kTileValues * fp64_operations));
    };
    return {
        .converting = converting_cycles(sizeof(Real)),
        .converting_a_modulus = converting_cycles(1),
        .product = kParts * product_cycles(),
        .clusters = clusters(),
        .rebuilding_a_tile = rebuilding(card_.constants.memory.passes_over_c * sizeof(Real), 14),
        .rebuilding_a_modulus = rebuilding(1, 3),
        .native_a_tile = 0,
        .native_for_some = 0};
  }

  // These only count on a card whose FP64 units are slow.
  [[nodiscard]] double fp64_cycles(double operations) const {
    constexpr double kOperationsACycle = 64;
    return operations * card_.fp64_slowdown / (kOperationsACycle * card_.multiprocessors);
  }

  [[nodiscard]] double summing_cycles() const { return fp64_cycles(4 * values()); }

  [[nodiscard]] double converting_cycles(double bytes_a_value) const {
    return card_.copying_cycles(values() * bytes_a_value) / kLateConvertingShare;
  }

  // Without its launch, which is among those of the route.
  [[nodiscard]] double native_cycles() const {
    const int side = ozaki::kNativeTileSide;
    const Hopper<Real> native(as_real::shape_for<T>(shape_), card_);
    return fastest_way(native, {{"tile_m", side}, {"tile_n", side}}).cycles -
           card_.constants.hopper.launch + unpairing_cycles<T>(shape_, card_);
  }

  gemmlab::LayoutShape shape_;
  Card card_;
  Int8Constants c_ = card_.constants.int8;
  double m_ = gemmlab::round_up<std::int64_t>(shape_.m, ozaki::kTileSide);
  double n_ = gemmlab::round_up<std::int64_t>(shape_.n, ozaki::kTileSide);
  double k_ = gemmlab::round_up<std::int64_t>(shape_.k, ozaki::kPatchDepth);
};

}  // namespace models
