// libgemmlab_host_blas.so: the CPU's backend under the names of the Fortran BLAS. They have a
// library of their own, so that a GPU program keeps the host BLAS that it has chosen.
#include <cstdio>
#include <cstdlib>

#include "backend.hpp"

// The program's own, or its BLAS's. It may have neither.
extern "C" __attribute__((weak, visibility("default"))) void xerbla_(const char* routine,
                                                                     const int* argument,
                                                                     std::size_t routine_length);

namespace {

using namespace gemmlab::blas;

void multiply_for_fortran(const char* routine, const Call& call) {
  if (const BadArgument bad = call.bad_shape; bad.number != 0) {
    if (xerbla_ != nullptr) return xerbla_(routine, &bad.number, std::string_view(routine).size());
    std::fprintf(stderr, "gemmlab: %sargument %d is bad: %s\n", routine, bad.number, bad.cause);
    return;
  }
  if (call.changes_nothing()) return;
  static const LoadedBackend loaded = load_backend("cpu");
  const Answer answer = loaded.backend != nullptr
                            ? loaded.backend->multiply(call, {})
                            : Answer(Answer::Kind::kDeclined, loaded.obstacle);
  if (answer.kind == Answer::Kind::kDone) return;
  // These routines have no status, and a wrong C must not pass for a right one.
  std::fprintf(stderr, "gemmlab: %sfailed: %s\n", routine, answer.text);
  std::abort();
}

}  // namespace

extern "C" void dgemm_(const char* transa, const char* transb, const int* m, const int* n,
                       const int* k, const double* alpha, const double* a, const int* lda,
                       const double* b, const int* ldb, const double* beta, double* c,
                       const int* ldc) {
  multiply_for_fortran("DGEMM ", call_of(gemmlab::ElementType::of<double>(), *transa, *transb, *m,
                                         *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc));
}

extern "C" void sgemm_(const char* transa, const char* transb, const int* m, const int* n,
                       const int* k, const float* alpha, const float* a, const int* lda,
                       const float* b, const int* ldb, const float* beta, float* c,
                       const int* ldc) {
  multiply_for_fortran("SGEMM ", call_of(gemmlab::ElementType::of<float>(), *transa, *transb, *m,
                                         *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc));
}
