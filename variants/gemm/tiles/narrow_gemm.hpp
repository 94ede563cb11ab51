// A 16-bit product whose C is either 16-bit or float. That is decided at run time, so that one
// kernel serves both.
#pragma once

#include "epilogue.hpp"

namespace tiles {

template <class T>
struct NarrowGemm : gemmlab::LayoutGemm<T> {
  bool has_wide_c;

  template <class Out>
  static NarrowGemm of(const gemmlab::LayoutGemm<T, Out>& g) {
    return {{g.m, g.n, g.k, g.alpha, g.beta, g.a, g.b, reinterpret_cast<T*>(g.c), g.lda, g.ldb,
             g.ldc, g.layout},
            std::is_same_v<Out, float>};
  }

  // Calls `use` with an Output of C's real type. It must be inlined, or the sums would be spilled
  // to memory.
  template <class Use>
  __device__ __forceinline__ void with_c(Use use) const {
    has_wide_c ? use(c_as<float>()) : use(c_as<T>());
  }

 private:
  template <class Out>
  [[nodiscard]] __device__ Output<Out, false, float> c_as() const {
    return {reinterpret_cast<Out*>(this->c), this->ldc, this->m, this->n, this->alpha, this->beta};
  }
};

}  // namespace tiles
