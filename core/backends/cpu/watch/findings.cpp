#include "backends/cpu/watch/findings.hpp"

namespace gemmlab::cpu {

std::string Spot::text() const {
  std::string text = array->name;
  for (const std::int64_t index : array->index_of(address, bytes))
    text.append("[").append(std::to_string(index)).append("]");
  return text;
}

Spot Spot::first_outside() const {
  Spot outside = *this;
  const std::size_t step = array->element_bytes != 0 ? array->element_bytes : bytes;
  while (outside.address + step < address + bytes && array->own.holds(outside.address, step) &&
         !array->is_in_padding(outside.address, step))
    outside.address += step;
  return outside;
}

CodeSite Findings::code_of(SiteId site) const {
  CodeSite code;
  for (; site != kNoSite; site = sites_[site].caller) {
    const Address call = sites_[site].return_address - 1;
    if (image_.holds(call)) code.offsets.push_back(call - image_.begin);
  }
  return code;
}

void Findings::keep(AccessFinding finding, std::span<const Deed> deeds, const Spot& spot) {
  for (const auto& [touch, action] : deeds) {
    const uint3 thread = index_in(block_, touch.thread);
    const uint3 block = index_in(grid_, touch.block);
    finding.actors.push_back({std::string(action),
                              {thread.x, thread.y, thread.z},
                              {block.x, block.y, block.z},
                              code_of(touch.site)});
  }
  if (spot.array != nullptr) {
    finding.array = spot.array->name;
    finding.is_in_shared_memory = spot.array->is_shared();
    finding.index = spot.array->index_of(spot.address, spot.bytes);
  }
  found_.push_back(std::move(finding));
}

}  // namespace gemmlab::cpu
