#include "model/outcome.hpp"

namespace gemmlab {
namespace {

Cause cause_of(FindingKind kind) {
  using enum FindingKind;
  if (kind == kRace || kind == kMissingFence) return Cause::kRace;
  return kind == kOutOfBounds ? Cause::kOutOfBounds : Cause::kUndefinedBehaviour;
}

}  // namespace

// What was found about a failure comes before what showed it.
Cause Outcome::likeliest_cause() const {
  using enum Cause;
  if (status == Status::kPass) return kUsual;
  if (is_failure(status) && accesses && accesses->has_errors())
    return cause_of(accesses->findings.front().kind);
  if (passing_precision) return kLowerPrecision;
  if (clues && clues->not_finite == NotFinite::kStrayRead) return kOutOfBounds;
  constexpr std::array kByStatus{kUsual, kWrongValues, kRuntimeError,
                                 kCrash, kTimeout,     kUnsupported};
  return cause != kUsual ? cause : kByStatus.at(static_cast<int>(status));
}

}  // namespace gemmlab
