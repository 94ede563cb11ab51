// Complex kernels, in each spelling of the type.
#include <cuComplex.h>
#include <hip/hip_complex.h>

#include <complex>

#define FIND_OWN_ENTRY                                   \
  const int row = blockIdx.y * blockDim.y + threadIdx.y; \
  const int col = blockIdx.x * blockDim.x + threadIdx.x; \
  if (row >= m || col >= n) return

__global__ void with_cuda(int m, int n, int k, cuDoubleComplex alpha, const cuDoubleComplex* A,
                          const cuDoubleComplex* B, cuDoubleComplex beta, cuDoubleComplex* C) {
  FIND_OWN_ENTRY;
  cuDoubleComplex sum = make_cuDoubleComplex(0, 0);
  for (int i = 0; i < k; ++i) sum = cuCfma(A[row * k + i], B[i * n + col], sum);
  C[row * n + col] = cuCadd(cuCmul(alpha, sum), cuCmul(beta, C[row * n + col]));
}

__global__ void with_hip(const hipFloatComplex* A, const hipFloatComplex* B, hipFloatComplex* C,
                         int m, int n, int k) {
  FIND_OWN_ENTRY;
  hipFloatComplex sum = make_hipFloatComplex(0, 0);
  for (int i = 0; i < k; ++i) sum = hipCaddf(sum, hipCmulf(A[row * k + i], B[i * n + col]));
  C[row * n + col] = sum;
}

__global__ void with_real_alpha(const double2* A, const double2* B, double2* C, int m, int n, int k,
                                double alpha) {
  FIND_OWN_ENTRY;
  double real = 0, imag = 0;
  for (int i = 0; i < k; ++i) {
    const double2 a = A[row * k + i], b = B[i * n + col];
    real += a.x * b.x - a.y * b.y;
    imag += a.x * b.y + a.y * b.x;
  }
  C[row * n + col] = make_double2(alpha * real, alpha * imag);
}

__global__ void conjugating(const std::complex<float>* A, const std::complex<float>* B,
                            std::complex<float>* C, int m, int n, int k) {
  FIND_OWN_ENTRY;
  float real = 0, imag = 0;
  for (int i = 0; i < k; ++i) {
    const std::complex<float> a = A[row * k + i], b = B[i * n + col];
    real += a.real() * b.real() + a.imag() * b.imag();
    imag += a.imag() * b.real() - a.real() * b.imag();
  }
  C[row * n + col] = std::complex<float>(real, imag);
}
