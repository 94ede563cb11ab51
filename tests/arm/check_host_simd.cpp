// Linked with host_simd for Arm, where the whole runner's libraries are not at hand.
#include <cstdio>
#include <gemmlab/host.hpp>

namespace {

// Small integers, so that the result is exact.
template <class T>
bool is_right(const gemmlab::VariantEntry& variant, int m, int n, int k) {
  const auto filled = [](int count, int period) {
    std::vector<T> values(count);
    for (int i = 0; i < count; ++i) values[i] = static_cast<T>(i % period - 3);
    return values;
  };
  const std::vector<T> a = filled(m * k, 7), b = filled(k * n, 11), before = filled(m * n, 5);
  std::vector<T> c = before;
  const gemmlab::Gemm<T> g{m, n, k, 2, -1, a.data(), b.data(), c.data(), k, n, n};
  const gemmlab::Params params({{"threads", 2}, {"vector_bits", 0}, {"width", 0}});
  const gemmlab::Product product = g.described();
  variant.factory(product, params).run(&product, nullptr);
  for (int at = 0; at < m * n; ++at) {
    T sum = 0;
    for (int i = 0; i < k; ++i) sum += a[at / n * k + i] * b[i * n + at % n];
    if (c[at] != 2 * sum - before[at]) return false;
  }
  return true;
}

}  // namespace

int main() try {
  int right = 0;
  for (const gemmlab::VariantEntry& variant : gemmlab::this_module().variants) {
    if (variant.dtype.starts_with('c')) continue;  // the complex ones run the real ones' code
    const auto check = variant.dtype == "f64" ? is_right<double> : is_right<float>;
    right += (check(variant, 16, 16, 16) ? 1 : 0) + (check(variant, 41, 203, 530) ? 1 : 0);
  }
  std::printf("%d of 4 products are right\n", right);
  return right == 4 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
