// Hopper's Tensor Memory Accelerator (TMA). A copy is made at once. The access checks treat its
// part in shared memory as going on until it is waited for, so what they find does not depend on
// any timing.
#include <cmath>

#include "backends/cpu/assembly/step.hpp"
#include "backends/cpu/assembly/tensor_map.hpp"

namespace gemmlab::cpu {
namespace {

constexpr unsigned kChunkBytes = 16;

// 16 bytes of a copy. Those from `first` to `end` lie inside the tensor.
struct BulkChunk {
  unsigned offset;  // in shared memory
  Address global;
  unsigned first, end;
};

struct BulkCopy {
  std::vector<BulkChunk> chunks;
  std::array<char, kChunkBytes> filling = {};
  Format format = {};
};

BulkCopy run_of_bytes(const Step& step, unsigned offset, Address other, unsigned bytes) {
  step.require_alignment(offset | other | bytes, kChunkBytes);
  BulkCopy copy{.chunks = {}, .format = step.code.formats.empty() ? Format() : step.format()};
  for (unsigned done = 0; done < bytes; done += kChunkBytes)
    copy.chunks.push_back({offset + done, other + done, 0, kChunkBytes});
  return copy;
}

// `place` is [map, {coordinates}].
BulkCopy box_at(const Step& step, unsigned offset, const Argument& place) {
  if (place.items.size() != 2) step.decline();
  TensorMap map{};
  std::memcpy(&map, std::bit_cast<const void*>(step.value(place.items[0])), sizeof map);
  const std::span<const Argument> corner = Step::items_of(place.items[1]);
  if (map.mark != TensorMap::kMark || corner.size() != map.dimensions)
    step.block.fault(FindingKind::kOutOfBounds,
                     step.code.opcode +
                         " needs a tensor map with as many dimensions, from a call of "
                         "cuTensorMapEncodeTiled that succeeded");
  const auto coordinate = [&](int axis) -> std::int64_t {
    return static_cast<int>(step.value(corner[axis]));
  };
  const std::int64_t size = map.format.bytes(), left = coordinate(0) * size,
                     length = (map.last_indices[0] + 1LL) * size;
  step.require_alignment(offset, 128);
  step.require_alignment(left, kChunkBytes);
  BulkCopy copy{.chunks = {}, .format = map.format};
  // This is the NaN that TMA fills with.
  for (unsigned at = 0; map.fills_with_nan && at < kChunkBytes; ++at)
    copy.filling.at(at) = at % 2 == 0 ? '\xF7' : '\x7F';
  std::array<unsigned, TensorMap::kMostDimensions> counts{};
  unsigned rows = 1;
  for (int axis = 1; axis < map.dimensions; ++axis)
    rows *= counts.at(axis) = ceil_div<unsigned>(map.box.at(axis), map.steps.at(axis));
  const unsigned row_bytes = map.box[0] * size,
                 pitch = std::max<unsigned>(row_bytes, map.swizzle_span);
  for (unsigned row = 0; row < rows; ++row) {
    Address start = map.start;
    bool is_inside = true;
    for (unsigned axis = 1, rest = row; axis < map.dimensions; rest /= counts.at(axis++)) {
      const std::int64_t index =
          coordinate(static_cast<int>(axis)) + rest % counts.at(axis) * map.steps.at(axis);
      is_inside = is_inside && index >= 0 && index <= map.last_indices.at(axis);
      start += index * map.strides.at(axis);
    }
    for (unsigned done = 0; done < row_bytes; done += kChunkBytes) {
      const auto within = [&](std::int64_t byte) -> unsigned {
        return is_inside ? std::clamp<std::int64_t>(byte - left - done, 0, kChunkBytes) : 0;
      };
      copy.chunks.push_back({swizzled(offset + row * pitch + done, map.swizzle_span),
                             start + left + done, within(0), within(length)});
    }
  }
  return copy;
}

Completion bulk_group(const Step& step, Time number) {
  return {step.block.cluster().gates.stream_of(&step.thread), number};
}

// Writes to one block, and counts the bytes at that block's mbarrier.
void deliver(const Step& step, const BulkCopy& copy, int rank, unsigned barrier,
             bool is_from_shared) {
  Gate& gate = step.block.cluster().gates.mbarrier(step.block, step.in_shared(rank, barrier));
  const Completion done = gate.completion(step.block);
  const Address site = step.thread.site.from;
  for (const BulkChunk& chunk : copy.chunks) {
    const Address to = step.in_shared(rank, chunk.offset);
    const Span from{chunk.global + chunk.first, chunk.global + chunk.end};
    if (step.watch != nullptr) {
      if (is_from_shared) step.watch->access_until(done, from, 0, site);
      if (!is_from_shared && from.size() > 0)
        step.watch->access_in_bulk(from, Operation::kRead, site);
      step.watch->access_until(done, {to, to + kChunkBytes}, chunk.global | 1, site);
    }
    std::array<char, kChunkBytes> bytes = copy.filling;
    if (from.size() > 0)
      std::memcpy(&bytes.at(chunk.first), std::bit_cast<const void*>(from.begin), from.size());
    std::memcpy(std::bit_cast<void*>(to), bytes.data(), kChunkBytes);
  }
  gate.add_bytes(step.block, -static_cast<std::int64_t>(copy.chunks.size() * kChunkBytes));
}

void bulk_load(Step& step, bool is_tensor) {
  const std::size_t barrier_at = is_tensor ? 2 : 3;
  const bool is_multicast = step.code.has("multicast::cluster"),
             is_from_shared = !step.code.has("global");
  if (step.size() <= barrier_at + (is_multicast ? 1 : 0) || step.code.has("add")) step.decline();
  const Step::SharedAddress to = step.shared_address(step.value(0));
  const BulkCopy copy =
      is_tensor ? box_at(step, to.offset, step[1])
                : run_of_bytes(step, to.offset,
                               is_from_shared ? step.shared_pointer(step[1]) : step.value(1),
                               step.value(2));
  const unsigned ranks = is_multicast ? step.value(barrier_at + 1) & UINT16_MAX : 1U << to.rank;
  if (ranks >> step.block.cluster().blocks.size() != 0)
    step.block.fault(FindingKind::kOutOfBounds,
                     "a multicast names a block that the cluster does not have");
  for (unsigned left = ranks; left != 0; left &= left - 1)
    deliver(step, copy, std::countr_zero(left), step.shared_address(step.value(barrier_at)).offset,
            is_from_shared);
}

void add_atomically(char* to, const char* from, std::size_t bytes, Format format) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (std::size_t at = 0; at < bytes; at += format.bytes()) {
    const Bits sum =
        format.is_real()
            ? format.encoded(format.entry(to + at, 0) + format.entry(from + at, 0))
            : Format::bits_at(to + at, format.bytes()) + Format::bits_at(from + at, format.bytes());
    std::memcpy(to + at, &sum, format.bytes());
  }
}

void bulk_store(Step& step, bool is_tensor) {
  if (!is_tensor && step.size() < 3) step.decline();
  const Step::SharedAddress source = step.shared_address(step.value(1));
  const BulkCopy copy = is_tensor ? box_at(step, source.offset, step[0])
                                  : run_of_bytes(step, source.offset, step.value(0), step.value(2));
  const bool adds = step.code.has("add");
  for (const BulkChunk& chunk : copy.chunks) {
    const Span to{chunk.global + chunk.first, chunk.global + chunk.end};
    const Address from = step.in_shared(source.rank, chunk.offset) + chunk.first;
    if (to.size() == 0) continue;
    if (step.watch != nullptr) {
      step.watch->access_until(bulk_group(step, step.thread.bulk_groups + 1),
                               {from, from + to.size()}, 0, step.thread.site.from);
      step.watch->access_in_bulk(to, adds ? Operation::kAtomicWrite : Operation::kWrite,
                                 step.thread.site.from);
    }
    if (adds)
      add_atomically(std::bit_cast<char*>(to.begin), std::bit_cast<const char*>(from), to.size(),
                     copy.format);
    if (!adds)
      std::memcpy(std::bit_cast<void*>(to.begin), std::bit_cast<const void*>(from), to.size());
  }
}

void bulk_copy(Step& step) {
  (step.code.has("bulk_group") ? bulk_store : bulk_load)(step, step.code.has("tensor"));
}

void wait_for_bulk_groups(Step& step) {
  const Time committed = step.thread.bulk_groups;
  if (step.watch != nullptr)
    step.watch->order().learn(
        bulk_group(step, committed - std::min<Time>(committed, step.value(0))));
}

// st.async stores registers in a block of the cluster, and counts their bytes at its mbarrier.
void store_in_block(Step& step) {
  const Address to = step.shared_pointer(step[0]);
  const std::span<const Argument> values = Step::items_of(step[1]);
  const std::size_t bytes = step.format().bytes(), all = values.size() * bytes;
  Gate& gate = step.block.cluster().gates.mbarrier(step.block, step.shared_pointer(step[2]));
  step.require_alignment(to, all);
  if (step.watch != nullptr)
    step.watch->access_until(gate.completion(step.block), {to, to + all},
                             reinterpret_cast<Address>(&step.thread), step.thread.site.from);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Bits value = step.value(values[i]);
    std::memcpy(std::bit_cast<void*>(to + i * bytes), &value, bytes);
  }
  gate.add_bytes(step.block, -static_cast<std::int64_t>(all));
}

}  // namespace

std::span<const Opcode> bulk_copy_opcodes() {
  static constexpr Opcode kRows[] = {
      {"cp.async.bulk cp.reduce.async.bulk", bulk_copy, 2, 0,
       "tensor 1d 2d 3d 4d 5d tile mbarrier::complete_tx::bytes multicast::cluster bulk_group add "
       "noftz"},
      {"cp.async.bulk.commit_group", [](Step& step) { ++step.thread.bulk_groups; }},
      {"cp.async.bulk.wait_group", wait_for_bulk_groups, 1, 0, "read"},
      {"st.async", store_in_block, 3, 1, "mbarrier::complete_tx::bytes"}};
  return kRows;
}

}  // namespace gemmlab::cpu
