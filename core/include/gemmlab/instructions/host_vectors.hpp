// The host's vector instructions, chosen at run time. Code is written once, with the compiler's
// vector types, and compiled for each width. 16 bytes work everywhere: SSE2, NEON, or plain code.
#pragma once

#include <type_traits>

namespace gemmlab::host {

template <class T, int Bytes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): an alias loses these attributes in a template
  typedef T Type __attribute__((vector_size(Bytes), aligned(sizeof(T)), may_alias));
};

template <int Bytes>
using VectorBytes = std::integral_constant<int, Bytes>;

inline int widest_vector_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 32;
#endif
  return 16;
}

// Each `run` calls `work`, with it and all that it calls compiled for that width's instructions.
template <int Bytes>
struct Instructions {
  static constexpr const char* kName = "portable";
  template <class Work>
  [[gnu::flatten, gnu::noinline]] static void run(const Work& work) {
    work();
  }
};

#ifdef __x86_64__
template <>
struct Instructions<32> {
  static constexpr const char* kName = "avx2";
  template <class Work>
  [[gnu::target("avx2,fma"), gnu::flatten, gnu::noinline]] static void run(const Work& work) {
    work();
  }
};

template <>
struct Instructions<64> {
  static constexpr const char* kName = "avx512";
  template <class Work>
  [[gnu::target("avx512f,fma"), gnu::flatten, gnu::noinline]] static void run(const Work& work) {
    work();
  }
};
#endif

// Calls `use` with `bytes`, which this processor must have, as a std::integral_constant.
template <class Use>
auto with_vector_bytes([[maybe_unused]] int bytes, const Use& use) {
#ifdef __x86_64__
  if (bytes == 64) return use(VectorBytes<64>{});
  if (bytes == 32) return use(VectorBytes<32>{});
#endif
  return use(VectorBytes<16>{});
}

}  // namespace gemmlab::host
