// Atomics. They are real ones, because blocks run on several host threads at once.
#pragma once

#include <type_traits>

namespace gemmlab::cpu {

// This read is hidden from the access checks, so that they count an update as one access.
template <class T>
__attribute__((no_sanitize("thread"))) T first_guess(T* address) {
  T seen;
  __atomic_load(address, &seen, __ATOMIC_RELAXED);
  return seen;
}

// As on a GPU, an atomic makes earlier writes visible only if a fence comes before it.
template <class T, class Update>
T atomic_update(T* address, Update update) {
  T seen = first_guess(address);
  T next = update(seen);
  while (
      !__atomic_compare_exchange(address, &seen, &next, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    next = update(seen);
  }
  return seen;
}

}  // namespace gemmlab::cpu

#define GEMMLAB_ATOMIC_(name, result)                                                        \
  template <class T>                                                                         \
  T name(T* address, std::type_identity_t<T> value) {                                        \
    return gemmlab::cpu::atomic_update(address,                                              \
                                       [=]([[maybe_unused]] T old) -> T { return result; }); \
  }

GEMMLAB_ATOMIC_(atomicAdd, (old + value))
GEMMLAB_ATOMIC_(unsafeAtomicAdd, (old + value))
GEMMLAB_ATOMIC_(safeAtomicAdd, (old + value))
GEMMLAB_ATOMIC_(atomicAddNoRet, (old + value))
GEMMLAB_ATOMIC_(atomicSub, (old - value))
GEMMLAB_ATOMIC_(atomicExch, (value))
GEMMLAB_ATOMIC_(atomicMin, (value < old ? value : old))
GEMMLAB_ATOMIC_(atomicMax, (value > old ? value : old))
GEMMLAB_ATOMIC_(atomicAnd, (old & value))
GEMMLAB_ATOMIC_(atomicOr, (old | value))
GEMMLAB_ATOMIC_(atomicXor, (old ^ value))
GEMMLAB_ATOMIC_(atomicInc, (old >= value ? 0 : old + 1))
GEMMLAB_ATOMIC_(atomicDec, (old == 0 || old > value ? value : old - 1))
#undef GEMMLAB_ATOMIC_

template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return gemmlab::cpu::atomic_update(address, [=](T old) { return old == expected ? value : old; });
}

// Each is as strong as the widest scope.
#define GEMMLAB_IN_SCOPE_(name, scope)       \
  template <class... Arguments>              \
  auto name##scope(Arguments... arguments) { \
    return name(arguments...);               \
  }
#define GEMMLAB_SCOPES_(name) GEMMLAB_IN_SCOPE_(name, _block) GEMMLAB_IN_SCOPE_(name, _system)
GEMMLAB_SCOPES_(atomicAdd)
GEMMLAB_SCOPES_(atomicSub)
GEMMLAB_SCOPES_(atomicExch)
GEMMLAB_SCOPES_(atomicMin)
GEMMLAB_SCOPES_(atomicMax)
GEMMLAB_SCOPES_(atomicAnd)
GEMMLAB_SCOPES_(atomicOr)
GEMMLAB_SCOPES_(atomicXor)
GEMMLAB_SCOPES_(atomicInc)
GEMMLAB_SCOPES_(atomicDec)
GEMMLAB_SCOPES_(atomicCAS)
#undef GEMMLAB_SCOPES_
#undef GEMMLAB_IN_SCOPE_
