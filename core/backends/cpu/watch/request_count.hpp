// Joins the accesses of a wave's lanes into requests. The lanes run one after another, so each
// lane's first pass through a site belongs to one request, its second to the next, and so on.
#pragma once

#include <bit>

#include "backends/cpu/watch/request_cost.hpp"

namespace gemmlab::cpu {

class RequestCount {
 public:
  RequestCount(const Arch& arch, Sites& sites) : arch_(arch), sites_(sites) {}

  void add(SiteId site, bool is_shared, int lane, Address address, std::size_t bytes, bool writes) {
    const std::size_t key = 2 * std::size_t{site} + (is_shared ? 1 : 0);
    if (key >= passes_.size()) passes_.resize(key + 1);
    Passes& passes = passes_[key];
    if (passes.requests.empty()) open_.push_back(key);
    // No instruction moves more than 16 bytes.
    const unsigned piece = 1U << std::countr_zero(bytes | 16);
    for (std::size_t done = 0; done < bytes; done += piece) {
      const std::size_t pass = passes.of_lane[lane]++;
      Request& request =
          pass < passes.requests.size() ? passes.requests[pass] : passes.requests.emplace_back();
      request.addresses[lane] = address + done;
      request.lanes |= std::uint64_t{1} << lane;
      request.bytes = std::max(request.bytes, piece);
      request.writes = writes;
    }
  }

  // Adds up the costs of the open requests. It is called when the wave's lanes are together again.
  void close() {
    for (const std::size_t key : open_) {
      Traffic& traffic = sites_[key / 2].traffic;
      const bool is_shared = key % 2 == 1;
      for (const Request& request : passes_[key].requests) {
        if (is_shared) {
          traffic.shared += shared_cost(request, arch_);
        } else {
          traffic.global += global_cost(request);
        }
      }
      passes_[key].of_lane = {};
      passes_[key].requests.clear();
    }
    open_.clear();
  }

 private:
  struct Passes {
    std::array<std::uint32_t, 64> of_lane = {};
    std::vector<Request> requests;
  };

  const Arch& arch_;
  Sites& sites_;
  std::vector<Passes> passes_;  // for each site, in global and then in shared memory
  std::vector<std::size_t> open_;
};

}  // namespace gemmlab::cpu
