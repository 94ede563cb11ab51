// libgemmlab_host_blas.so: the CPU's backend under the names of the Fortran BLAS and of CBLAS. They
// have a library of their own, so that a GPU program keeps the host BLAS that it has chosen.
#include <cstdio>
#include <cstdlib>

#include "backend.hpp"

// The program's own, or its BLAS's. It may have neither.
extern "C" __attribute__((weak, visibility("default"))) void xerbla_(const char* routine,
                                                                     const int* argument,
                                                                     std::size_t routine_length);
extern "C" __attribute__((weak, visibility("default"))) void cblas_xerbla(int argument,
                                                                          const char* routine,
                                                                          const char* form, ...);
// The reference CBLAS sets this where its cblas_xerbla expects the numbers of the transposed call.
extern "C" __attribute__((weak, visibility("default"))) int RowMajorStrg;

namespace {

using namespace gemmlab::blas;
using gemmlab::ElementType;

void multiply(const char* routine, const Call& call) {
  if (call.changes_nothing()) return;
  static const LoadedBackend loaded = load_backend("cpu");
  const Answer answer = loaded.backend != nullptr
                            ? loaded.backend->multiply(call, {})
                            : Answer(Answer::Kind::kDeclined, loaded.obstacle);
  if (answer.kind == Answer::Kind::kDone) return;
  // These routines have no status, and a wrong C must not pass for a right one.
  std::fprintf(stderr, "gemmlab: %s failed: %s\n", routine, answer.text);
  std::abort();
}

void print_fault(const char* routine, const BadArgument& bad) {
  std::fprintf(stderr, "gemmlab: argument %d of %s is bad: %s\n", bad.number, routine, bad.cause);
}

void multiply_for_fortran(const char* routine, const Call& call) {
  const BadArgument bad = call.bad_shape;
  if (bad.number == 0) return multiply(routine, call);
  if (xerbla_ == nullptr) return print_fault(routine, bad);
  const std::string padded = std::string(routine) + " ";
  xerbla_(padded.c_str(), &bad.number, padded.size());
}

struct CblasOperand {
  int operation;
  const void* start;
  int pitch;

  [[nodiscard]] char letter() const { return letter_counted_from(111, operation); }
};

// A row-major call is the column-major one of the transposes.
void multiply_for_c(const char* routine, ElementType type, int order, int m, int n, int k,
                    const void* alpha, CblasOperand a, CblasOperand b, const void* beta, void* c,
                    int ldc) {
  constexpr int kRowMajor = 101, kColumnMajor = 102;
  const Call call = order == kRowMajor ? call_of(type, b.letter(), a.letter(), n, m, k, alpha,
                                                 b.start, b.pitch, a.start, a.pitch, beta, c, ldc)
                                       : call_of(type, a.letter(), b.letter(), m, n, k, alpha,
                                                 a.start, a.pitch, b.start, b.pitch, beta, c, ldc);
  BadArgument bad = call.bad_shape;
  const bool is_renumbered_later = &RowMajorStrg != nullptr && RowMajorStrg != 0;
  for (const auto& [one, other] : {std::pair(1, 2), {3, 4}, {8, 10}}) {
    if (order == kRowMajor && (bad.number == one || bad.number == other) &&
        (one == 1 || !is_renumbered_later))
      bad = {one + other - bad.number, "see the rules of CBLAS"};
  }
  if (bad.number != 0) ++bad.number;  // The order comes first.
  if (order != kRowMajor && order != kColumnMajor) bad = {1, "the order must be 101 or 102"};
  if (bad.number == 0) return multiply(routine, call);
  cblas_xerbla != nullptr ? cblas_xerbla(bad.number, routine, "") : print_fault(routine, bad);
}

}  // namespace

// CBLAS takes a real `Scalar` by value, and a complex one by its address.
#define GEMMLAB_STANDARD_NAMES_(letter, name, T, Scalar, address_of)                               \
  extern "C" void letter##gemm_(const char* transa, const char* transb, const int* m,              \
                                const int* n, const int* k, const void* alpha, const void* a,      \
                                const int* lda, const void* b, const int* ldb, const void* beta,   \
                                void* c, const int* ldc) {                                         \
    multiply_for_fortran(name, call_of(ElementType::of<T>(), *transa, *transb, *m, *n, *k, alpha,  \
                                       a, *lda, b, *ldb, beta, c, *ldc));                          \
  }                                                                                                \
  extern "C" void cblas_##letter##gemm(int order, int transa, int transb, int m, int n, int k,     \
                                       Scalar alpha, const void* a, int lda, const void* b,        \
                                       int ldb, Scalar beta, void* c, int ldc) {                   \
    multiply_for_c("cblas_" #letter "gemm", ElementType::of<T>(), order, m, n, k,                  \
                   address_of alpha, {transa, a, lda}, {transb, b, ldb}, address_of beta, c, ldc); \
  }
GEMMLAB_STANDARD_NAMES_(d, "DGEMM", double, double, &)
GEMMLAB_STANDARD_NAMES_(s, "SGEMM", float, float, &)
GEMMLAB_STANDARD_NAMES_(z, "ZGEMM", gemmlab::Complex<double>, const void*, )
GEMMLAB_STANDARD_NAMES_(c, "CGEMM", gemmlab::Complex<float>, const void*, )
