// A watched module is compiled for ThreadSanitizer and for UBSan's alignment check, so the compiler
// puts a call before each access. It is linked with these functions in place of those two
// libraries.
#include <gemmlab/compat/cpu/watched.hpp>

#include "backends/cpu/watch/block_watch.hpp"
#include "backends/cpu/watch/host_watch.hpp"

#define GEMMLAB_HOOK_ extern "C" GEMMLAB_CPU_API

namespace gemmlab::cpu {
namespace {

void on_access(const volatile void* address, std::size_t bytes, Operation operation, Address from) {
  if (bytes == 0) return;
  if (BlockWatch::running != nullptr) {
    BlockWatch::running->access(reinterpret_cast<Address>(address), bytes, operation, from);
  } else if (HostWatch::current != nullptr) {
    HostWatch::current->access(reinterpret_cast<Address>(address), bytes, operation, from);
  }
}

void on_volatile(const void* address, std::size_t bytes, Operation operation, Address from) {
  if (BlockWatch::running == nullptr) return on_access(address, bytes, operation, from);
  BlockWatch::running->volatile_access(reinterpret_cast<Address>(address), bytes, operation, from);
}

// The compiler passes a short value this way if its type is not aligned to its size. A GPU then
// moves it word by word.
void on_range(const char* start, std::size_t bytes, Operation operation, Address from) {
  const std::size_t piece = bytes <= 16 && bytes % 4 == 0 ? 4 : bytes;
  for (std::size_t done = 0; done < bytes; done += piece)
    on_access(start + done, piece, operation, from);
}

template <class T, class Perform>
auto on_atomic(const volatile T* address, Operation operation, int order, Address from,
               Perform perform) {
  BlockWatch* watch = BlockWatch::running;
  if (watch != nullptr && order >= __ATOMIC_RELEASE && operation == Operation::kAtomicWrite)
    watch->fence(Scope::kDevice);
  on_access(address, sizeof(T), operation, from);
  const auto result = perform();
  if (watch != nullptr) watch->poll();
  return result;
}

// As UBSan lays them out.
struct TypeDescriptor {
  std::uint16_t kind, info;
  char quoted_name[1];
};
struct TypeMismatch {
  const char* file;
  std::uint32_t line, column;
  const TypeDescriptor* type;
  std::uint8_t log_alignment, check;
};

// "'const struct float4'" gives "float4".
std::string_view plain_name(const TypeDescriptor& type) {
  std::string_view name = &type.quoted_name[0];
  for (const std::string_view word : {"'", "const ", "volatile ", "struct "}) {
    if (name.starts_with(word)) name.remove_prefix(word.size());
  }
  return name.substr(0, name.find('\''));
}

}  // namespace

void watch_launch_bounds(long most_threads, long /*fewest_blocks*/, long /*most_in_cluster*/) {
  if (BlockWatch::running != nullptr)
    BlockWatch::running->check_launch_bounds(most_threads, GEMMLAB_CALLER_);
}

GEMMLAB_HOOK_ void __tsan_init() {}
GEMMLAB_HOOK_ void __tsan_vptr_update(void* /*place*/, void* /*table*/) {}

GEMMLAB_HOOK_ void __tsan_func_entry(void* from) {
  if (BlockWatch::running != nullptr)
    BlockWatch::running->enter_function(reinterpret_cast<Address>(from));
}
GEMMLAB_HOOK_ void __tsan_func_exit() {
  if (BlockWatch::running != nullptr) BlockWatch::running->leave_function();
}

#define GEMMLAB_ACCESS_HOOKS_(verb, operation, bytes)               \
  GEMMLAB_HOOK_ void __tsan_##verb##bytes(void* address) {          \
    on_access(address, bytes, operation, GEMMLAB_CALLER_);          \
  }                                                                 \
  GEMMLAB_HOOK_ void __tsan_volatile_##verb##bytes(void* address) { \
    on_volatile(address, bytes, operation, GEMMLAB_CALLER_);        \
  }
#define GEMMLAB_HOOKS_OF_EACH_WIDTH_(verb, operation)                              \
  GEMMLAB_ACCESS_HOOKS_(verb, operation, 1)                                        \
  GEMMLAB_ACCESS_HOOKS_(verb, operation, 2)                                        \
  GEMMLAB_ACCESS_HOOKS_(verb, operation, 4)                                        \
  GEMMLAB_ACCESS_HOOKS_(verb, operation, 8)                                        \
  GEMMLAB_ACCESS_HOOKS_(verb, operation, 16)                                       \
  GEMMLAB_HOOK_ void __tsan_##verb##_range(const char* start, std::size_t bytes) { \
    on_range(start, bytes, operation, GEMMLAB_CALLER_);                            \
  }
GEMMLAB_HOOKS_OF_EACH_WIDTH_(read, Operation::kRead)
GEMMLAB_HOOKS_OF_EACH_WIDTH_(write, Operation::kWrite)

// The linker sends the module's calls here.
#define GEMMLAB_COPY_HOOK_(name)                                                     \
  GEMMLAB_HOOK_ void* __wrap_##name(void* to, const void* from, std::size_t bytes) { \
    on_access(from, bytes, Operation::kRead, GEMMLAB_CALLER_);                       \
    on_access(to, bytes, Operation::kWrite, GEMMLAB_CALLER_);                        \
    return std::memmove(to, from, bytes);                                            \
  }
GEMMLAB_COPY_HOOK_(memcpy)
GEMMLAB_COPY_HOOK_(memmove)
GEMMLAB_HOOK_ void* __wrap_memset(void* to, int byte, std::size_t bytes) {
  on_access(to, bytes, Operation::kWrite, GEMMLAB_CALLER_);
  return std::memset(to, byte, bytes);
}

#define GEMMLAB_UPDATE_HOOK_(bits, T, name, builtin)                                      \
  GEMMLAB_HOOK_ T __tsan_atomic##bits##_##name(volatile T* address, T value, int order) { \
    return on_atomic(address, Operation::kAtomicWrite, order, GEMMLAB_CALLER_,            \
                     [=] { return builtin(address, value, __ATOMIC_SEQ_CST); });          \
  }
#define GEMMLAB_EXCHANGE_HOOK_(bits, T, strength)                                           \
  GEMMLAB_HOOK_ bool __tsan_atomic##bits##_compare_exchange_##strength(                     \
      volatile T* address, T* expected, T value, int order, int /*order_on_failure*/) {     \
    return on_atomic(address, Operation::kAtomicWrite, order, GEMMLAB_CALLER_, [=] {        \
      return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, \
                                         __ATOMIC_SEQ_CST);                                 \
    });                                                                                     \
  }
#define GEMMLAB_ATOMIC_HOOKS_(bits, T)                                               \
  GEMMLAB_HOOK_ T __tsan_atomic##bits##_load(const volatile T* address, int order) { \
    return on_atomic(address, Operation::kAtomicRead, order, GEMMLAB_CALLER_,        \
                     [=] { return __atomic_load_n(address, __ATOMIC_SEQ_CST); });    \
  }                                                                                  \
  GEMMLAB_UPDATE_HOOK_(bits, T, store, __atomic_exchange_n)                          \
  GEMMLAB_UPDATE_HOOK_(bits, T, exchange, __atomic_exchange_n)                       \
  GEMMLAB_UPDATE_HOOK_(bits, T, fetch_add, __atomic_fetch_add)                       \
  GEMMLAB_UPDATE_HOOK_(bits, T, fetch_sub, __atomic_fetch_sub)                       \
  GEMMLAB_UPDATE_HOOK_(bits, T, fetch_and, __atomic_fetch_and)                       \
  GEMMLAB_UPDATE_HOOK_(bits, T, fetch_or, __atomic_fetch_or)                         \
  GEMMLAB_UPDATE_HOOK_(bits, T, fetch_xor, __atomic_fetch_xor)                       \
  GEMMLAB_EXCHANGE_HOOK_(bits, T, strong)                                            \
  GEMMLAB_EXCHANGE_HOOK_(bits, T, weak)
GEMMLAB_ATOMIC_HOOKS_(8, std::uint8_t)
GEMMLAB_ATOMIC_HOOKS_(16, std::uint16_t)
GEMMLAB_ATOMIC_HOOKS_(32, std::uint32_t)
GEMMLAB_ATOMIC_HOOKS_(64, std::uint64_t)

GEMMLAB_HOOK_ void __tsan_atomic_thread_fence(int /*order*/) {
  if (BlockWatch::running != nullptr) BlockWatch::running->fence(Scope::kDevice);
}
GEMMLAB_HOOK_ void __tsan_atomic_signal_fence(int /*order*/) {
  if (BlockWatch::running != nullptr) BlockWatch::running->fence(Scope::kBlock);
}

GEMMLAB_HOOK_ void __ubsan_handle_type_mismatch_v1(const TypeMismatch* mismatch, Address address) {
  if (BlockWatch::running != nullptr)
    BlockWatch::running->misaligned(address, std::size_t{1} << mismatch->log_alignment,
                                    plain_name(*mismatch->type), GEMMLAB_CALLER_);
}

}  // namespace gemmlab::cpu
