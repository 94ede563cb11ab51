// cuda::barrier in shared memory, and the copies that count at one.
#pragma once

#include <cstddef>
#include <utility>

#include "driver_api.hpp"
#include "hip/hip_runtime.h"

namespace cuda {

namespace std {
using namespace ::std;
}

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
};

template <::std::size_t Alignment>
struct aligned_size_t {
  constexpr explicit aligned_size_t(::std::size_t bytes) : value(bytes) {}
  constexpr operator ::std::size_t() const { return value; }  // NOLINT(*-explicit-constructor)
  ::std::size_t value;
};

template <thread_scope Scope>
class barrier {
  static_assert(Scope == thread_scope_block, "the cpu backend has cuda::barrier only for a block");

 public:
  using arrival_token = ::std::uint64_t;

  friend void init(barrier* own, ::std::ptrdiff_t count) {
    gemmlab::cpu::execute("mbarrier.init.b64 [%0], %1;", own, count);
  }

  arrival_token arrive(::std::ptrdiff_t count = 1) {
    return gemmlab::cpu::result_of<arrival_token>("mbarrier.arrive.b64 %0, [%1], %2;", this, count);
  }
  void wait(arrival_token token) const {
    while (!gemmlab::cpu::result_of<bool>("mbarrier.try_wait.b64 %0, [%1], %2;", this, token)) {
    }
  }
  void wait_parity(bool parity) const {
    while (!gemmlab::cpu::result_of<bool>("mbarrier.try_wait.parity.b64 %0, [%1], %2;", this,
                                          parity)) {
    }
  }
  void arrive_and_wait() { wait(arrive()); }
  void arrive_and_drop() { gemmlab::cpu::execute("mbarrier.arrive_drop.b64 _, [%0];", this); }

 private:
  ::std::uint64_t state_;
};

namespace gemmlab_detail {

using BlockBarrier = barrier<thread_scope_block>;

struct OneThread {
  static unsigned thread_rank() { return 0; }
  static unsigned size() { return 1; }
};

// The group's threads share the copy, in the widest pieces that are aligned.
template <class Group>
void start_copies(const Group& group, void* to, const void* from, ::std::size_t bytes) {
  const int piece = 1 << __builtin_ctzll(reinterpret_cast<::std::uintptr_t>(to) |
                                         reinterpret_cast<::std::uintptr_t>(from) | bytes | 16);
  for (::std::size_t at = group.thread_rank() * piece; at < bytes; at += group.size() * piece)
    gemmlab::cpu::start_copy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at,
                             piece, piece);
}

inline void count_copies_at(BlockBarrier& done) {
  gemmlab::cpu::execute("cp.async.mbarrier.arrive.b64 [%0];", &done);
}

}  // namespace gemmlab_detail

// `done` is a barrier or a pipeline.
template <class Group, class Done>
void memcpy_async(const Group& group, void* to, const void* from, ::std::size_t bytes, Done& done) {
  gemmlab_detail::start_copies(group, to, from, bytes);
  if constexpr (::std::is_same_v<Done, gemmlab_detail::BlockBarrier>)
    gemmlab_detail::count_copies_at(done);
}

template <class Done>
void memcpy_async(void* to, const void* from, ::std::size_t bytes, Done& done) {
  memcpy_async(gemmlab_detail::OneThread(), to, from, bytes, done);
}

namespace device {

using gemmlab_detail::BlockBarrier;

inline ::std::uint64_t* barrier_native_handle(BlockBarrier& own) {
  return reinterpret_cast<::std::uint64_t*>(&own);
}

inline void barrier_expect_tx(BlockBarrier& own, ::std::ptrdiff_t bytes) {
  gemmlab::cpu::execute("mbarrier.expect_tx.b64 [%0], %1;", &own, bytes);
}

inline BlockBarrier::arrival_token barrier_arrive_tx(BlockBarrier& own, ::std::ptrdiff_t count,
                                                     ::std::ptrdiff_t bytes) {
  barrier_expect_tx(own, bytes);
  return own.arrive(count);
}

inline void memcpy_async_tx(void* to, const void* from, ::std::size_t bytes, BlockBarrier& done) {
  gemmlab::cpu::execute("cp.async.bulk.shared.global [%0], [%1], %2, [%3];", to, from, bytes,
                        &done);
}

namespace experimental {

inline void fence_proxy_async_shared_cta() { gemmlab::cpu::execute("fence.proxy.async;"); }
inline void cp_async_bulk_commit_group() { gemmlab::cpu::execute("cp.async.bulk.commit_group;"); }
template <int Pending>
void cp_async_bulk_wait_group_read() {
  gemmlab::cpu::execute("cp.async.bulk.wait_group.read %0;", Pending);
}

inline void cp_async_bulk_global_to_shared(void* to, const void* from, unsigned bytes,
                                           BlockBarrier& done) {
  memcpy_async_tx(to, from, bytes, done);
}
inline void cp_async_bulk_shared_to_global(void* to, const void* from, unsigned bytes) {
  gemmlab::cpu::execute("cp.async.bulk.global.shared.bulk_group [%0], [%1], %2;", to, from, bytes);
}

#define GEMMLAB_TENSOR_COPIES_(rank, numbers, values, ...)                                        \
  inline void cp_async_bulk_tensor_##rank##_global_to_shared(void* to, const CUtensorMap* map,    \
                                                             __VA_ARGS__, BlockBarrier& done) {   \
    gemmlab::cpu::execute("cp.async.bulk.tensor.shared.global [%0], [%1, {" numbers "}], [%2];",  \
                          to, map, &done, GEMMLAB_LIST_ values);                                  \
  }                                                                                               \
  inline void cp_async_bulk_tensor_##rank##_shared_to_global(const CUtensorMap* map, __VA_ARGS__, \
                                                             const void* from) {                  \
    gemmlab::cpu::execute("cp.async.bulk.tensor.global.shared.bulk_group [%1, {" numbers          \
                          "}], [%0];",                                                            \
                          from, map, 0, GEMMLAB_LIST_ values);                                    \
  }
#define GEMMLAB_LIST_(...) __VA_ARGS__
GEMMLAB_TENSOR_COPIES_(1d, "%3", (x), int x)
GEMMLAB_TENSOR_COPIES_(2d, "%3, %4", (x, y), int x, int y)
GEMMLAB_TENSOR_COPIES_(3d, "%3, %4, %5", (x, y, z), int x, int y, int z)
GEMMLAB_TENSOR_COPIES_(4d, "%3, %4, %5, %6", (x, y, z, u), int x, int y, int z, int u)
GEMMLAB_TENSOR_COPIES_(5d, "%3, %4, %5, %6, %7", (x, y, z, u, v), int x, int y, int z, int u, int v)
#undef GEMMLAB_LIST_
#undef GEMMLAB_TENSOR_COPIES_

}  // namespace experimental
}  // namespace device
}  // namespace cuda
