// Cooperative groups within a block or a cluster. A grid cannot be synchronised, as blocks run one
// after another.
#pragma once

#include "hip_runtime.h"

namespace cooperative_groups {

// Some lanes of one wave or, with no lanes, a whole block.
class thread_group {
 public:
  explicit thread_group(std::uint64_t lanes = 0) : lanes_(lanes) {}

  void sync() const { lanes_ == 0 ? __syncthreads() : __syncwarp(lanes_); }
  [[nodiscard]] unsigned num_threads() const {
    return lanes_ == 0 ? blockDim.x * blockDim.y * blockDim.z : __popcll(lanes_);
  }
  [[nodiscard]] unsigned size() const { return num_threads(); }
  [[nodiscard]] unsigned thread_rank() const {
    return lanes_ == 0 ? rank_in_block() : __popcll(lanes_ & ((std::uint64_t{1} << lane()) - 1));
  }

  // The lanes of the tile of `size` threads that holds this thread.
  static std::uint64_t tile_of(unsigned size) {
    if (size > static_cast<unsigned>(warpSize)) __trap();
    return UINT64_MAX >> (64 - size) << (lane() / size * size);
  }

 protected:
  static unsigned rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static unsigned lane() { return rank_in_block() % warpSize; }

  std::uint64_t lanes_;
};

class thread_block : public thread_group {
 public:
  static void sync() { __syncthreads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class cluster_group {
 public:
  static void barrier_arrive() { gemmlab::cpu::execute("barrier.cluster.arrive;"); }
  static void barrier_wait() { gemmlab::cpu::execute("barrier.cluster.wait;"); }
  static void sync() { gemmlab::cpu::execute("barrier.cluster.arrive; barrier.cluster.wait;"); }
  static unsigned block_rank() { return number("mov.u32 %0, %cluster_ctarank;"); }
  static unsigned num_blocks() { return number("mov.u32 %0, %cluster_nctarank;"); }
  static dim3 block_index() {
    return {number("mov.u32 %0, %cluster_ctaid.x;"), number("mov.u32 %0, %cluster_ctaid.y;"),
            number("mov.u32 %0, %cluster_ctaid.z;")};
  }
  static dim3 dim_blocks() {
    return {number("mov.u32 %0, %cluster_nctaid.x;"), number("mov.u32 %0, %cluster_nctaid.y;"),
            number("mov.u32 %0, %cluster_nctaid.z;")};
  }
  template <class T>
  static T* map_shared_rank(T* own, int rank) {
    return gemmlab::cpu::result_of<T*>("mapa.u64 %0, %1, %2;", own, rank);
  }

 private:
  static unsigned number(const char* text) { return gemmlab::cpu::result_of<unsigned>(text); }
};

inline cluster_group this_cluster() { return {}; }

class lane_group : public thread_group {
 public:
  using thread_group::thread_group;

  // A rank outside the group gives the thread's own value.
  template <class T>
  [[nodiscard]] T exchange(T value, unsigned rank) const {
    std::uint64_t from_rank = lanes_;
    for (unsigned i = 0; i < rank && from_rank != 0; ++i) from_rank &= from_rank - 1;
    return __shfl_sync(lanes_, value, from_rank == 0 ? lane() : std::countr_zero(from_rank));
  }
  template <class T>
  [[nodiscard]] T shfl(T value, unsigned rank) const {
    return exchange(value, rank % size());
  }
  template <class T>
  [[nodiscard]] T shfl_down(T value, unsigned delta) const {
    return exchange(value, thread_rank() + delta);
  }
  template <class T>
  [[nodiscard]] T shfl_up(T value, unsigned delta) const {
    return exchange(value, thread_rank() - delta);
  }
  template <class T>
  [[nodiscard]] T shfl_xor(T value, unsigned flipped) const {
    return exchange(value, thread_rank() ^ flipped);
  }
  [[nodiscard]] int any(int predicate) const { return __any_sync(lanes_, predicate); }
  [[nodiscard]] int all(int predicate) const { return __all_sync(lanes_, predicate); }
};

using coalesced_group = lane_group;

template <unsigned Size, class Parent = void>
class thread_block_tile : public lane_group {
 public:
  explicit thread_block_tile(unsigned parent_size)
      : lane_group(tile_of(Size)), parent_size_(parent_size) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other>& other)  // NOLINT(*-explicit-constructor)
      : thread_block_tile(other.meta_group_size() * Size) {}

  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  [[nodiscard]] unsigned meta_group_size() const { return (parent_size_ + Size - 1) / Size; }
  [[nodiscard]] unsigned meta_group_rank() const {
    return rank_in_block() / Size % meta_group_size();
  }
  [[nodiscard]] std::uint64_t ballot(int predicate) const {
    return __ballot_sync(lanes_, predicate) >> std::countr_zero(lanes_);
  }

 private:
  unsigned parent_size_;
};

struct grid_group {
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static std::uint64_t num_blocks() { return std::uint64_t{gridDim.x} * gridDim.y * gridDim.z; }
  static std::uint64_t block_rank() {
    return (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static std::uint64_t num_threads() { return num_blocks() * thread_block().size(); }
  static std::uint64_t size() { return num_threads(); }
  static std::uint64_t thread_rank() {
    return block_rank() * thread_block().size() + thread_block().thread_rank();
  }
};

inline thread_block this_thread_block() { return thread_block(); }
inline grid_group this_grid() { return {}; }
inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(1); }
inline void sync(const thread_group& group) { group.sync(); }

inline lane_group tiled_partition(const thread_group& /*parent*/, unsigned size) {
  return lane_group(thread_group::tile_of(size));
}
template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  static_assert(Size <= 64, "the cpu backend has no tiles of several waves");
  return thread_block_tile<Size, Parent>(parent.size());
}

template <class T>
using plus = std::plus<T>;
template <class T>
struct less {
  T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T>
struct greater {
  T operator()(T a, T b) const { return a < b ? b : a; }
};

template <class T, class Operation>
T reduce(const lane_group& group, T value, Operation operation) {
  T result = group.exchange(value, 0);
  for (unsigned rank = 1; rank < group.size(); ++rank)
    result = operation(result, group.exchange(value, rank));
  return result;
}

// The group's threads share the copy, which lands only when they wait for it.
template <class T>
void memcpy_async(const thread_group& group, T* to, const T* from, std::size_t bytes) {
  for (std::size_t at = group.thread_rank(); at < bytes / sizeof(T); at += group.size())
    gemmlab::cpu::start_copy(to + at, from + at, sizeof(T), sizeof(T));
  gemmlab::cpu::commit_copies();
}
template <class T>
void memcpy_async(const thread_group& group, T* to, std::size_t room, const T* from,
                  std::size_t count) {
  memcpy_async(group, to, from, min(room, count) * sizeof(T));
}
template <unsigned LeftPending>
void wait_prior(const thread_group& group) {
  gemmlab::cpu::wait_for_copies(LeftPending);
  group.sync();
}
inline void wait(const thread_group& group) { wait_prior<0>(group); }

}  // namespace cooperative_groups
