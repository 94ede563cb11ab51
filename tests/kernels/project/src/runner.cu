// Launchers in the styles that people write, for `-I ../include`.
#include "errors.hpp"
#include "tiles.cuh"

using real = float;
typedef const real* input;
typedef long index_t;

#define LAUNCH(Side, stream, m, n, ...)                                       \
  flat<real, Side><<<dim3(CEIL_DIV(m, Side), CEIL_DIV(n, Side)), Side * Side, \
                     Side * Side * sizeof(real), stream>>>(m, n, __VA_ARGS__)

void run_blas(int M, int N, int K, float alpha, float* A, float* B, float beta, float* C) {
  LAUNCH(8, 0, M, N, K, alpha, A, K, B, N, beta, C, N);
  require_launched("run_blas");
}

namespace lab::detail {
[[nodiscard]] static inline cudaError_t run_mkn(real* d_out, input d_A, input d_B, index_t M,
                                                index_t K, index_t N, cudaStream_t stream = nullptr,
                                                bool is_loud = false) {
  if (is_loud) return cudaErrorInvalidValue;
  LAUNCH(8, stream, M, N, K, 1.F, d_A, K, d_B, N, 0.F, d_out, N);
  return cudaGetLastError();
}
}  // namespace lab::detail

extern "C" void run_waits(const float A[], const float B[], float C[], unsigned width) {
  LAUNCH(4, 0, width, width, width, 1.F, A, width, B, width, 0.F, C, width);
  cudaDeviceSynchronize();
}

void run_own_stream(const float* a, const float* b, float* c, int numARows, int numAColumns,
                    int numBColumns, cublasHandle_t /*handle*/) {
  cudaStream_t own = nullptr;
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  LAUNCH(8, own, numARows, numBColumns, numAColumns, 1.F, a, numAColumns, b, numBColumns, 0.F, c,
         numBColumns);
  cudaStreamSynchronize(own);
  cudaStreamDestroy(own);
}

void run_library(cublasHandle_t handle, int M, int N, int K, float alpha, float* A, float* B,
                 float beta, float* C) {
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &alpha, B, N, A, K, &beta, C, N);
}

// It runs on the host, so it is no launcher.
void run_reference(int M, int N, int K, const float* A, const float* B, float* C) {
  for (int at = 0; at < M * N; ++at) {
    C[at] = 0;
    for (int i = 0; i < K; ++i) C[at] += A[at / N * K + i] * B[i * N + at % N];
  }
}

void vague(float* p, float* q, float* r, int x, int y, int z) {
  LAUNCH(8, 0, x, y, z, 1.F, p, z, q, y, 0.F, r, y);
}

void choose(int number, const float* A, const float* B, float* C, int n) {
  if (number == 1) run_waits(A, B, C, n);
}

// Macros from here on must not reach the calls of the functions above.
#define M 64
#define T char

int main() {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  run_library(handle, M, M, M, 1, nullptr, nullptr, 0, nullptr);
}
