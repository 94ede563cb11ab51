// A blocked Cholesky factorisation, A = L Lᵀ, with its GEMMs from cuBLAS and then from gemmlab.
//   cholesky [N [BLOCK]]
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <gemmlab_blas.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr double kOne = 1, kMinusOne = -1;

void require(int status, const std::string& action) {
  if (status != 0) throw std::runtime_error(action + " failed with " + std::to_string(status));
}

template <class T>
std::shared_ptr<T> on_device(std::size_t count) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return {static_cast<T*>(memory), cudaFree};
}

class Cholesky {
 public:
  // A = G Gᵀ / n + I / 1000 for a random G, whose condition number is about 1000.
  Cholesky(int n, int block) : n_(n), block_(std::min(block, n)) {
    require(cublasCreate(&blas_), "cublasCreate");
    require(cusolverDnCreate(&solver_), "cusolverDnCreate");
    std::vector<double> g(entries());
    std::mt19937_64 random(1);
    std::generate(g.begin(), g.end(),
                  [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
    require(cudaMemcpy(l_.get(), g.data(), bytes(), cudaMemcpyDefault), "copying G");
    const std::vector<double> diagonal(n, 1e-3);
    require(cudaMemset(a_.get(), 0, bytes()), "clearing A");
    require(cublasSetVector(n, sizeof(double), diagonal.data(), 1, a_.get(), n + 1), "setting A");
    const double scale = 1.0 / n;
    require(cublasDsyrk(blas_, kLower, CUBLAS_OP_N, n, n, &scale, l_.get(), n, &kOne, a_.get(), n),
            "G Gᵀ");
    require(cusolverDnDpotrf_bufferSize(solver_, kLower, block_, l_.get(), n, &work_size_),
            "potrf's size");
    work_ = on_device<double>(work_size_);
  }
  Cholesky(const Cholesky&) = delete;
  Cholesky& operator=(const Cholesky&) = delete;
  ~Cholesky() {
    cusolverDnDestroy(solver_);
    cublasDestroy(blas_);
  }

  // Each block of columns first takes the updates of all those to its left, in one large GEMM.
  double seconds_to_factorise(bool with_gemmlab) {
    require(cudaMemcpy(l_.get(), a_.get(), bytes(), cudaMemcpyDefault), "copying A");
    require(cudaDeviceSynchronize(), "waiting");
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; done < n_; done += block_) {
      const int rows = n_ - done;
      const int columns = std::min(block_, rows);
      const double* left = at(done, 0);
      double* panel = at(done, done);
      if (with_gemmlab) {
        const int status = gemmlab_dgemm('N', 'T', rows, columns, done, -1, left, n_, left, n_, 1,
                                         panel, n_, nullptr);
        require(status, std::string("gemmlab_dgemm (") + gemmlab_last_message() + ")");
      } else {
        require(cublasDgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_T, rows, columns, done, &kMinusOne, left,
                            n_, left, n_, &kOne, panel, n_),
                "cublasDgemm");
      }
      require(cusolverDnDpotrf(solver_, kLower, columns, panel, n_, work_.get(), work_size_,
                               info_.get()),
              "potrf");
      require(cublasDtrsm(blas_, CUBLAS_SIDE_RIGHT, kLower, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT,
                          rows - columns, columns, &kOne, panel, n_, panel + columns, n_),
              "trsm");
    }
    require(cudaDeviceSynchronize(), "the factorisation");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  // |A - L Lᵀ| / |A| over the lower triangle, in the Frobenius norm and in cuBLAS's arithmetic.
  double residual() {
    for (int column = 1; column < n_; ++column)
      require(cudaMemsetAsync(at(0, column), 0, column * sizeof(double)), "clearing above L");
    const std::shared_ptr<double> rest = on_device<double>(entries());
    require(cudaMemcpy(rest.get(), a_.get(), bytes(), cudaMemcpyDefault), "copying A");
    require(cublasDsyrk(blas_, kLower, CUBLAS_OP_N, n_, n_, &kMinusOne, l_.get(), n_, &kOne,
                        rest.get(), n_),
            "L Lᵀ");
    return norm_of(rest.get()) / norm_of(a_.get());
  }

 private:
  static constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER;

  [[nodiscard]] std::size_t entries() const { return std::size_t{1} * n_ * n_; }
  [[nodiscard]] std::size_t bytes() const { return entries() * sizeof(double); }
  [[nodiscard]] double* at(int row, int column) const {
    return l_.get() + row + std::size_t{1} * column * n_;
  }
  double norm_of(const double* matrix) {
    double norm = 0;
    require(cublasDnrm2_64(blas_, static_cast<std::int64_t>(entries()), matrix, 1, &norm), "nrm2");
    return norm;
  }

  int n_, block_, work_size_ = 0;
  cublasHandle_t blas_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;
  std::shared_ptr<double> a_ = on_device<double>(entries()), l_ = on_device<double>(entries()),
                          work_;
  std::shared_ptr<int> info_ = on_device<int>(1);
};

}  // namespace

int main(int argc, char** argv) try {
  const int n = argc > 1 ? std::atoi(argv[1]) : 24576;
  const int block = argc > 2 ? std::atoi(argv[2]) : 2048;
  if (n < 1 || block < 1) throw std::runtime_error("usage: cholesky [N [BLOCK]], both above 0");
  Cholesky cholesky(n, block);
  std::printf("GEMM from  seconds  residual\n");
  for (const bool with_gemmlab : {false, true}) {
    cholesky.seconds_to_factorise(with_gemmlab);  // which loads the kernels
    const double seconds = cholesky.seconds_to_factorise(with_gemmlab);
    std::printf("%-9s  %7.4f  %.2e\n", with_gemmlab ? "gemmlab" : "cuBLAS", seconds,
                cholesky.residual());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "cholesky: %s\n", error.what());
  return 1;
}
