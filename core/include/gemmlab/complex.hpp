// A complex number that the host and every GPU can compute with. It has the bytes of C's, C++'s,
// CUDA's and HIP's.
#pragma once

namespace gemmlab {

template <class T>
struct Complex {
  Complex() = default;
  constexpr Complex(T its_real, T its_imag = 0)  // NOLINT(*-explicit-constructor)
      : real(its_real), imag(its_imag) {}

  friend constexpr Complex operator+(Complex x, Complex y) {
    return {x.real + y.real, x.imag + y.imag};
  }
  friend constexpr Complex operator*(Complex x, Complex y) {
    return {x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real};
  }
  constexpr Complex& operator+=(Complex other) { return *this = *this + other; }
  friend constexpr bool operator==(Complex x, Complex y) {
    return x.real == y.real && x.imag == y.imag;
  }

  T real, imag;
};

template <class T>
constexpr T conjugated_if(bool /*wanted*/, T real) {
  return real;
}
template <class T>
constexpr Complex<T> conjugated_if(bool wanted, Complex<T> number) {
  return {number.real, wanted ? -number.imag : number.imag};
}

}  // namespace gemmlab
