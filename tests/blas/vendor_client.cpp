// Makes one call for each word, and prints its status and the last entry of C. It is loaded as a
// Python module would be, so the vendor's library is not among the program's global symbols.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <complex>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "mock_vendor.hpp"

namespace {

// C (5 x 3) = 2 Aᵀ B + C / 2. A's entries count up from 0, and all others are 1.
template <class T, class Gemm>
void call(Gemm gemm, int last = 14) {
  std::vector<T> a(40), b(24, 1), c(30, 1);
  for (int i = 0; i < 40; ++i) a[i] = i;
  const T alpha = 2, beta = 0.5;
  const int status = gemm(&alpha, a.data(), b.data(), &beta, c.data());
  std::cout << status << ' ' << c[last] << '\n';
}

}  // namespace

extern "C" void make_call(const std::string& word) {
  const auto has = [&](const char* part) { return word.find(part) != std::string::npos; };
  MockHandle handle{has("pedantic") ? 2 : has("tf32") ? 3 : 0, has("device") ? 1 : 0};
  const auto general = [&](int type, int compute) {
    return [=, &handle](auto* alpha, auto* a, auto* b, auto* beta, auto* c) {
      return cublasGemmEx(&handle, 1, 0, 5, 3, 4, alpha, a, type, 4, b, type, 4, beta, c, type, 5,
                          compute,
                          has("named")  ? 3
                          : has("cupy") ? 99
                                        : -1);
    };
  };
  if (has("fork")) {  // the child makes the call, and ends without its exit handlers
    std::cout.flush();
    if (fork() != 0) return static_cast<void>(wait(nullptr));
    make_call("single");
    _exit(0);
  }
  if (has("at_exit")) return static_cast<void>(std::atexit([] { make_call("pedantic"); }));
  if (has("bf16")) return call<float>(general(14, 68));
  if (has("cupy")) return call<float>(general(0, 68));
  if (has("complex")) {
    return call<std::complex<double>>([&](auto* alpha, auto* a, auto* b, auto* /*beta*/, auto* c) {
      const std::complex<double> beta(0, 1);
      a[19] = {19, 3};
      if (has("general")) return general(5, 70)(alpha, a, b, &beta, c);
      return cublasZgemm_v2(&handle, 2, 0, 5, 3, 4, alpha, a, 4, b, 4, &beta, c, 5);
    });
  }
  if (has("general")) return call<double>(general(1, 70));
  if (has("single")) {
    return call<float>([&](auto* alpha, auto* a, auto* b, auto* beta, auto* c) {
      return cublasSgemm_v2_64(&handle, 1, 0, 5, 3, 4, alpha, a, 4, b, 4, beta, c, 5);
    });
  }
  call<double>(
      [&](const double* alpha, auto* a, auto* b, const double* beta, auto* c) {
        if (has("device"))
          alpha = beta = reinterpret_cast<const double*>(8);  // NOLINT(*int-to-ptr)
        if (has("listed"))
          return cublasDgemmBatched(&handle, 1, 0, 5, 3, 4, alpha, std::array{a, a + 20}.data(), 4,
                                    std::array{b, b + 12}.data(), 4, beta,
                                    std::array{c, c + 15}.data(), 5, 2);
        if (has("batch"))
          return cublasDgemmStridedBatched(&handle, 1, 0, 5, 3, 4, alpha, a, 4, 20, b, 4, 12, beta,
                                           c, 5, 15, 2);
        if (has("amd"))
          return rocblas_dgemm(&handle, 112, 111, 5, 3, 4, alpha, a, 4, b, 4, beta, c, 5);
        return cublasDgemm_v2(&handle, 1, 0, 5, 3, 4, alpha, a, has("faulty") ? 3 : 4, b, 4, beta,
                              c, 5);
      },
      has("batch") ? 29 : 14);
}
