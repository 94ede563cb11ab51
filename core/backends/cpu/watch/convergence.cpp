#include "backends/cpu/watch/convergence.hpp"

#include <charconv>

namespace gemmlab::cpu {
namespace {

std::string mask_text(std::uint64_t mask, const Arch& arch) {
  std::array<char, 16> digits{};
  const std::uint64_t of_wave = mask & UINT64_MAX >> (64 - arch.wave);
  return "the mask 0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), of_wave, 16).ptr);
}

}  // namespace

void ConvergenceCheck::begin_block() {
  stores_before_barriers_.clear();
  final_stores_.clear();
  suspects_.clear();
  parting_.reset();
  has_ended_since_parting_ = false;
}

void ConvergenceCheck::report_parting(const Touch& one, const Touch& other, Severity severity,
                                      const char* message) {
  findings_.add(FindingKind::kDivergentBarrier, severity,
                {{one, "waits at this barrier"}, {other, "waits at this one"}}, {},
                [=] { return message; });
}

void ConvergenceCheck::arrive_at_barrier(const Touch& now) {
  if (const Touch store = std::exchange(last_stores_[now.thread], {}); store.site != kNoSite)
    stores_before_barriers_.insert(store.site);
  Touch& first_of_wave = first_of_waves_[now.thread / arch_.wave];
  if (first_of_block_.site == kNoSite) first_of_block_ = now;
  if (first_of_wave.site == kNoSite) first_of_wave = now;
  if (first_of_wave.site != now.site) {
    report_parting(first_of_wave, now, Severity::kError,
                   "the lanes of one wave wait at different barriers");
  } else if (first_of_block_.site != now.site) {
    if (!parting_) parting_ = {first_of_block_, now};
    report_parting(
        first_of_block_, now, Severity::kWarning,
        "whole waves wait at different barriers. The language does not allow that, but a "
        "GPU only counts the waves that arrive");
  }
}

void ConvergenceCheck::end_thread(int thread) {
  has_ended_since_parting_ = parting_.has_value();
  const Touch store = std::exchange(last_stores_[thread], {});
  if (store.site == kNoSite) return;
  final_stores_.try_emplace(store.site, store);
  const auto found = suspects_.find(store.site);
  if (found == suspects_.end()) return;
  findings_.add(
      FindingKind::kDivergentBarrier, Severity::kError,
      {{found->second.barrier, "waits at it"}, {found->second.store, "gets here without it"}}, {},
      [] { return "only a part of the block reaches this barrier"; });
}

void ConvergenceCheck::pass_barrier() {
  const Touch barrier = std::exchange(first_of_block_, {});
  std::ranges::fill(first_of_waves_, Touch());
  if (parting_ && has_ended_since_parting_)
    report_parting(
        parting_->first, parting_->second, Severity::kError,
        "the waves of a block wait at different barriers, and some pass more of them than others");
  for (const auto& [site, store] : std::exchange(final_stores_, {})) {
    if (!stores_before_barriers_.contains(site))
      suspects_.try_emplace(site, Bypass{store, barrier});
  }
}

void ConvergenceCheck::arrive_at_meeting(const Touch& now, std::uint64_t mask) {
  meetings_[now.thread] = {now, mask};
  const int lane = now.thread % arch_.wave;
  if (mask == kArrivingLanes || (mask >> lane & 1) != 0) return;
  findings_.add(FindingKind::kWrongMask, Severity::kError, {{now, "is that lane"}}, {}, [&] {
    return mask_text(mask, arch_) + " leaves out lane " + std::to_string(lane) +
           ", which takes part";
  });
}

void ConvergenceCheck::give_up_on_meeting(int wave, std::uint64_t lanes) {
  if (arch_.is_amd()) return;  // AMD just switches off a lane in another branch
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const Arrival& arrival = meetings_[wave * arch_.wave + lane];
    if ((arrival.mask >> lane & 1) == 0) continue;
    findings_.add(FindingKind::kWrongMask, Severity::kError, {{arrival.touch, "waits for them"}},
                  {}, [&] {
                    return mask_text(arrival.mask, arch_) +
                           " names lanes that wait elsewhere, or that come with another mask";
                  });
  }
}

}  // namespace gemmlab::cpu
