// libgemmlab_blas.so: checks a call, and hands it to this machine's backend.
#include <gemmlab_blas.h>

#include <filesystem>

#include "backends/traits.hpp"
#include "environment.hpp"

namespace gemmlab::blas {
namespace {

constexpr const char* kBackendVariable = "GEMMLAB_BLAS_BACKEND";

LoadedBackend backend_for_this_machine() {
  if (const std::string named = text_in(kBackendVariable); !named.empty())
    return load_backend(named);
  std::string obstacle;
  for (const BackendTraits* gpu : native_gpu_backends()) {
    LoadedBackend loaded = load_backend(gpu->name);
    if (loaded.backend != nullptr) return loaded;
    std::error_code unreadable;
    if (std::filesystem::exists(gpu->driver_file, unreadable)) obstacle = loaded.obstacle;
  }
  if (obstacle.empty()) return load_backend(host_backend().name);
  // The caller's pointers may be the GPU's, so the CPU must not stand in unasked.
  return {nullptr, "a GPU driver is present, but " + obstacle + ". For host pointers, set " +
                       kBackendVariable + "=cpu"};
}

struct Library {
  Library() {
    try {
      policy = policy_from_environment();
      loaded = backend_for_this_machine();
    } catch (const std::exception& error) {
      loaded.obstacle = error.what();
    }
  }

  static const Library& get() {
    static const Library library;
    return library;
  }

  Policy policy;
  LoadedBackend loaded;
};

thread_local Answer latest_answer(Answer::Kind::kDone, "");

Answer answer_to(const Call& call) {
  if (call.changes_nothing()) return {Answer::Kind::kDone, "none"};
  const auto& [policy, loaded] = Library::get();
  if (loaded.backend == nullptr) return {Answer::Kind::kDeclined, loaded.obstacle};
  return loaded.backend->multiply(call, policy);
}

int status_of(Call call, void* stream) {
  call.stream = stream;
  if (const BadArgument bad = bad_argument(call); bad.number != 0) {
    latest_answer = {Answer::Kind::kDeclined, bad.cause};
    return bad.number;
  }
  latest_answer = answer_to(call);
  if (latest_answer.kind == Answer::Kind::kDone) return GEMMLAB_SUCCESS;
  return latest_answer.kind == Answer::Kind::kDeclined ? GEMMLAB_UNAVAILABLE
                                                       : GEMMLAB_LAUNCH_FAILED;
}

// A bad argument is numbered as in the routine that was called.
int status_of(const Call& call, const Batch& batch, void* stream) {
  constexpr int kNumberOfB = 9, kNumberOfLdb = 10, kNumberOfCountInList = 14;
  const int status = status_of(batched(call, batch), stream);
  if (batch.is_listed) return status == kNumberOfCount ? kNumberOfCountInList : status;
  return status + (status > kNumberOfLdb ? 2 : status >= kNumberOfB ? 1 : 0);
}

}  // namespace
}  // namespace gemmlab::blas

using namespace gemmlab::blas;

// `Scalar` and `Entry` are the types in the header.
#define GEMMLAB_ROUTINES_(letter, T, Scalar, Entry)                                              \
  int gemmlab_##letter##gemm(char transa, char transb, int64_t m, int64_t n, int64_t k,          \
                             Scalar alpha, const Entry* a, int64_t lda, const Entry* b,          \
                             int64_t ldb, Scalar beta, Entry* c, int64_t ldc, void* stream) {    \
    return status_of(call_of(gemmlab::ElementType::of<T>(), transa, transb, m, n, k, alpha, a,   \
                             lda, b, ldb, beta, c, ldc),                                         \
                     stream);                                                                    \
  }                                                                                              \
  int gemmlab_##letter##gemm_strided_batched(                                                    \
      char transa, char transb, int64_t m, int64_t n, int64_t k, Scalar alpha, const Entry* a,   \
      int64_t lda, int64_t stride_a, const Entry* b, int64_t ldb, int64_t stride_b, Scalar beta, \
      Entry* c, int64_t ldc, int64_t stride_c, int64_t batch_count, void* stream) {              \
    return status_of(call_of(gemmlab::ElementType::of<T>(), transa, transb, m, n, k, alpha, a,   \
                             lda, b, ldb, beta, c, ldc),                                         \
                     {batch_count, stride_a, stride_b, stride_c}, stream);                       \
  }                                                                                              \
  int gemmlab_##letter##gemm_batched(                                                            \
      char transa, char transb, int64_t m, int64_t n, int64_t k, Scalar alpha,                   \
      const Entry* const* a, int64_t lda, const Entry* const* b, int64_t ldb, Scalar beta,       \
      Entry* const* c, int64_t ldc, int64_t batch_count, void* stream) {                         \
    return status_of(call_of(gemmlab::ElementType::of<T>(), transa, transb, m, n, k, alpha,      \
                             static_cast<const void*>(a), lda, static_cast<const void*>(b), ldb, \
                             beta, static_cast<void*>(const_cast<Entry**>(c)), ldc),             \
                     Batch::listed(batch_count), stream);                                        \
  }
GEMMLAB_ROUTINES_(d, double, double, double)
GEMMLAB_ROUTINES_(s, float, float, float)
GEMMLAB_ROUTINES_(z, gemmlab::Complex<double>, const void*, void)
GEMMLAB_ROUTINES_(c, gemmlab::Complex<float>, const void*, void)

const char* gemmlab_last_message() { return latest_answer.text; }

const char* gemmlab_backend() {
  const auto& [backend, obstacle] = Library::get().loaded;
  if (backend != nullptr) return backend->name;
  latest_answer = {Answer::Kind::kDeclined, obstacle};
  return nullptr;
}

void gemmlab_release_workspace() {
  if (const Backend* backend = Library::get().loaded.backend) backend->release_workspace(true);
}
