// One device's workspace. Streams get blocks of their own while the limit allows, and then share.
#pragma once

#include <bit>
#include <gemmlab/runtime.hpp>
#include <list>

namespace gemmlab::blas {

// The caller holds a lock from `take` until `Block::give_back`.
class WorkspacePool {
 public:
  class Block {
   public:
    explicit Block(std::size_t its_bytes) : bytes(its_bytes), memory(workspace<char>(its_bytes)) {
      check(hipEventCreateWithFlags(&last_use_, hipEventDisableTiming), "hipEventCreate");
    }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() {
      static_cast<void>(hipEventSynchronize(last_use_));
      static_cast<void>(hipEventDestroy(last_use_));
    }

    // Even the same stream waits, as its handle may by now name another.
    void lend_to(hipStream_t stream) {
      check(hipStreamWaitEvent(stream, last_use_, 0), "waiting for the workspace");
      stream_ = stream;
    }
    [[nodiscard]] hipError_t give_back() { return hipEventRecord(last_use_, stream_); }

    [[nodiscard]] bool was_lent_to(hipStream_t stream) const { return stream == stream_; }
    [[nodiscard]] bool is_idle() const {
      if (hipEventQuery(last_use_) == hipSuccess) return true;
      if (hipPeekAtLastError() == hipErrorNotReady) static_cast<void>(hipGetLastError());
      return false;
    }

    const std::size_t bytes;
    const std::shared_ptr<char> memory;

   private:
    hipEvent_t last_use_ = nullptr;
    hipStream_t stream_ = nullptr;
  };

  // Null if memory is short.
  Block* take(std::size_t bytes, std::size_t limit, hipStream_t stream) {
    const auto first = [&](auto suits) -> Block* {
      const auto found = std::ranges::find_if(
          blocks_, [&](const Block& block) { return block.bytes >= bytes && suits(block); });
      return found == blocks_.end() ? nullptr : &*found;
    };
    Block* block = first([&](const Block& other) { return other.was_lent_to(stream); });
    if (block == nullptr) block = first([](const Block& other) { return other.is_idle(); });
    if (block == nullptr) block = add(bytes, limit);
    if (block == nullptr) block = first([](const Block& /*other*/) { return true; });
    // Freeing waits for the device, so it comes last, and only if it can help.
    if (block == nullptr && bytes <= most_bytes(limit)) {
      release();
      block = add(bytes, limit);
    }
    if (block != nullptr) block->lend_to(stream);
    return block;
  }

  void release() { blocks_.clear(); }

 private:
  static constexpr std::size_t kSmallestBlock = std::size_t{1} << 22;

  static std::size_t free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(hipMemGetInfo(&free, &total), "hipMemGetInfo");
    return free;
  }

  [[nodiscard]] std::size_t held_bytes() const {
    std::size_t held = 0;
    for (const Block& block : blocks_) held += block.bytes;
    return held;
  }

  // At most half of what would be free without it, so that the program can still allocate.
  [[nodiscard]] std::size_t most_bytes(std::size_t limit) const {
    return std::min(limit, (free_bytes() + held_bytes()) / 2);
  }

  // With room to spare, so that growing sizes seldom need another.
  Block* add(std::size_t bytes, std::size_t limit) try {
    const std::size_t room = std::max(most_bytes(limit), held_bytes()) - held_bytes();
    if (bytes > room) return nullptr;
    return &blocks_.emplace_back(std::min(std::bit_ceil(std::max(bytes, kSmallestBlock)), room));
  } catch (const Declined&) {
    return nullptr;
  }

  std::list<Block> blocks_;
};

}  // namespace gemmlab::blas
