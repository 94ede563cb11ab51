/* gemmlab's DGEMM, SGEMM, ZGEMM and CGEMM, for any program. Link with -lgemmlab_blas. */
#ifndef GEMMLAB_BLAS_H
#define GEMMLAB_BLAS_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): this is C */

#ifdef __cplusplus
extern "C" {
#endif

/* A status above 0 is the number of the first bad argument, counted from 1 as in BLAS. Then, and
   after GEMMLAB_UNAVAILABLE, C is unchanged. */
enum {
  GEMMLAB_SUCCESS = 0,
  GEMMLAB_UNAVAILABLE = -1, /* the library cannot run here, or cannot run this call */
  GEMMLAB_LAUNCH_FAILED = -2
};

/* C = alpha op(A) op(B) + beta C, for column-major matrices, exactly as in BLAS. C is m x n.
   op is given by 'N' for the matrix itself, 'T' for its transpose, or 'C' for the conjugate of
   that.

   On a GPU the pointers are the current device's, and the work is queued on `stream`, which is a
   cudaStream_t or a hipStream_t. On the CPU the stream is ignored, and the call returns when C is
   ready. Any number of threads may call at once. */
int gemmlab_dgemm(char transa, char transb, int64_t m, int64_t n, int64_t k, double alpha,
                  const double* a, int64_t lda, const double* b, int64_t ldb, double beta,
                  double* c, int64_t ldc, void* stream);
int gemmlab_sgemm(char transa, char transb, int64_t m, int64_t n, int64_t k, float alpha,
                  const float* a, int64_t lda, const float* b, int64_t ldb, float beta, float* c,
                  int64_t ldc, void* stream);

/* The same for each of `batch_count` products. Matrix i of A starts at a + i * stride_a, and so on.
   With a stride of 0, all products share that operand. The matrices of C must not overlap. */
int gemmlab_dgemm_strided_batched(char transa, char transb, int64_t m, int64_t n, int64_t k,
                                  double alpha, const double* a, int64_t lda, int64_t stride_a,
                                  const double* b, int64_t ldb, int64_t stride_b, double beta,
                                  double* c, int64_t ldc, int64_t stride_c, int64_t batch_count,
                                  void* stream);
int gemmlab_sgemm_strided_batched(char transa, char transb, int64_t m, int64_t n, int64_t k,
                                  float alpha, const float* a, int64_t lda, int64_t stride_a,
                                  const float* b, int64_t ldb, int64_t stride_b, float beta,
                                  float* c, int64_t ldc, int64_t stride_c, int64_t batch_count,
                                  void* stream);

/* The same with a pointer to each matrix. On a GPU the three arrays are in its memory too. */
int gemmlab_dgemm_batched(char transa, char transb, int64_t m, int64_t n, int64_t k, double alpha,
                          const double* const* a, int64_t lda, const double* const* b, int64_t ldb,
                          double beta, double* const* c, int64_t ldc, int64_t batch_count,
                          void* stream);
int gemmlab_sgemm_batched(char transa, char transb, int64_t m, int64_t n, int64_t k, float alpha,
                          const float* const* a, int64_t lda, const float* const* b, int64_t ldb,
                          float beta, float* const* c, int64_t ldc, int64_t batch_count,
                          void* stream);

/* The same for complex doubles (z) and complex floats (c), in any type that holds a real part and
   then an imaginary one. As in CBLAS, alpha and beta are pointers. They are the host's. */
int gemmlab_zgemm(char transa, char transb, int64_t m, int64_t n, int64_t k, const void* alpha,
                  const void* a, int64_t lda, const void* b, int64_t ldb, const void* beta, void* c,
                  int64_t ldc, void* stream);
int gemmlab_cgemm(char transa, char transb, int64_t m, int64_t n, int64_t k, const void* alpha,
                  const void* a, int64_t lda, const void* b, int64_t ldb, const void* beta, void* c,
                  int64_t ldc, void* stream);
int gemmlab_zgemm_strided_batched(char transa, char transb, int64_t m, int64_t n, int64_t k,
                                  const void* alpha, const void* a, int64_t lda, int64_t stride_a,
                                  const void* b, int64_t ldb, int64_t stride_b, const void* beta,
                                  void* c, int64_t ldc, int64_t stride_c, int64_t batch_count,
                                  void* stream);
int gemmlab_cgemm_strided_batched(char transa, char transb, int64_t m, int64_t n, int64_t k,
                                  const void* alpha, const void* a, int64_t lda, int64_t stride_a,
                                  const void* b, int64_t ldb, int64_t stride_b, const void* beta,
                                  void* c, int64_t ldc, int64_t stride_c, int64_t batch_count,
                                  void* stream);
int gemmlab_zgemm_batched(char transa, char transb, int64_t m, int64_t n, int64_t k,
                          const void* alpha, const void* const* a, int64_t lda,
                          const void* const* b, int64_t ldb, const void* beta, void* const* c,
                          int64_t ldc, int64_t batch_count, void* stream);
int gemmlab_cgemm_batched(char transa, char transb, int64_t m, int64_t n, int64_t k,
                          const void* alpha, const void* const* a, int64_t lda,
                          const void* const* b, int64_t ldb, const void* beta, void* const* c,
                          int64_t ldc, int64_t batch_count, void* stream);

/* About this thread's latest product: why it failed, or else the name of the kernel that ran it.
   The text lasts until the thread's next one. */
const char* gemmlab_last_message(void);

/* "cuda", "hip" or "cpu", or NULL if none can be used. It stays the same within a process. */
const char* gemmlab_backend(void);

/* Waits for the current device, and frees its workspace. Without this call, the workspace is freed
   when the program needs the memory, or half a second after its last use. */
void gemmlab_release_workspace(void);

#ifdef __cplusplus
}
#endif

#endif
