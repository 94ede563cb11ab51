// Collects what the checks find, once for each place in the code.
#pragma once

#include <set>
#include <span>

#include "backends/cpu/runtime.hpp"
#include "backends/cpu/watch/array.hpp"

namespace gemmlab::cpu {

// One thread's part in a finding.
struct Deed {
  Touch touch;
  std::string_view action;
};

// The memory that a finding is about.
struct Spot {
  const Array* array = nullptr;
  Address address = 0;
  std::size_t bytes = 0;

  // A wide access may start inside its array. This is its first element that does not.
  [[nodiscard]] Spot first_outside() const;
  // "tile[3][16]"
  [[nodiscard]] std::string text() const;
};

class Findings {
 public:
  Findings(Sites& sites, Span image) : sites_(sites), image_(image) {}

  void begin_launch(const LaunchConfig& config) {
    grid_ = config.grid;
    block_ = config.block;
  }

  // A faulty line is met millions of times, so `message` is called only for a new finding.
  template <class Message>
  void add(FindingKind kind, Severity severity, std::initializer_list<Deed> deeds, const Spot& spot,
           const Message& message) {
    if (found_.size() < kMost &&
        seen_.emplace(kind, severity, deeds.begin()->touch.site, std::rbegin(deeds)->touch.site)
            .second)
      keep({kind, severity, message()}, deeds, spot);
  }

  // An error that ends the launch.
  void add_fault(FindingKind kind, std::span<const Deed> deeds, const std::string& message) {
    keep({kind, Severity::kError, message}, deeds, {});
  }

  [[nodiscard]] const std::vector<AccessFinding>& all() const { return found_; }
  [[nodiscard]] CodeSite code_of(SiteId site) const;

 private:
  static constexpr std::size_t kMost = 2000;

  void keep(AccessFinding finding, std::span<const Deed> deeds, const Spot& spot);

  Sites& sites_;
  Span image_;
  dim3 grid_, block_;
  std::set<std::tuple<FindingKind, Severity, SiteId, SiteId>> seen_;
  std::vector<AccessFinding> found_;
};

}  // namespace gemmlab::cpu
