// Stack kernels with the mistakes that the problem invites.
#include <gemmlab/stack.hpp>

namespace {

enum class Mistake : std::uint8_t {
  kNone,
  kPlainB,
  kLastEntry,
  kOverwrites,
  kNeedsSorting,
  kFloat
};

// One thread for each element of C walks the whole stack, so nothing races.
template <Mistake Made>
__global__ void multiply(gemmlab::Stack<double> s) {
  const int i = static_cast<int>(threadIdx.x);
  const int j = static_cast<int>(threadIdx.y);
  int highest = 0;
  for (int at = 0; at < s.size - (Made == Mistake::kLastEntry ? 1 : 0); ++at) {
    const gemmlab::StackEntry entry = s.entries[at];
    if (Made == Mistake::kNeedsSorting && entry.c < highest) continue;
    highest = entry.c;
    double sum = 0;
    for (int l = 0; l < s.k; ++l) {
      const double a = s.a[entry.a - 1 + l * s.m + i];
      const double b = s.b[entry.b - 1 + (Made == Mistake::kPlainB ? j * s.k + l : l * s.n + j)];
      sum += (Made == Mistake::kFloat ? static_cast<float>(a) : a) * b;
    }
    double& c = s.c[entry.c - 1 + j * s.m + i];
    c = Made == Mistake::kOverwrites ? sum : c + sum;
  }
}

// It leaves out one launch in `period`.
gemmlab::Variant<gemmlab::Stack<double>> add(const char* name,
                                             void (*kernel)(gemmlab::Stack<double>),
                                             int period = INT32_MAX) {
  return {{.name = name}, [=](const gemmlab::Shape&, const gemmlab::Params&) {
            return [=, done = 0](const gemmlab::Stack<double>& s, hipStream_t stream) mutable {
              if (++done % period != 0) hipLaunchKernelGGL(kernel, 1, dim3(s.m, s.n), 0, stream, s);
            };
          }};
}

const auto right = add("right", multiply<Mistake::kNone>);
const auto plain_b = add("plain_b", multiply<Mistake::kPlainB>);
const auto last_entry = add("last_entry", multiply<Mistake::kLastEntry>);
const auto overwrites = add("overwrites", multiply<Mistake::kOverwrites>);
const auto needs_sorting = add("needs_sorting", multiply<Mistake::kNeedsSorting>);
const auto in_float = add("in_float", multiply<Mistake::kFloat>);
const auto skips = add("skips_part_of_a_batch", multiply<Mistake::kNone>, 4);

const gemmlab::Variant<gemmlab::Stack<double>> unjoined{
    {.name = "unjoined"}, [](const gemmlab::Shape&, const gemmlab::Params&) {
      hipStream_t side = nullptr;
      hipEvent_t fork = nullptr;
      gemmlab::check(hipStreamCreateWithFlags(&side, hipStreamNonBlocking));
      gemmlab::check(hipEventCreate(&fork));
      return [=](const gemmlab::Stack<double>& s, hipStream_t stream) {
        gemmlab::check(hipEventRecord(fork, stream));
        gemmlab::check(hipStreamWaitEvent(side, fork, 0));
        hipLaunchKernelGGL(multiply<Mistake::kNone>, 1, dim3(s.m, s.n), 0, side, s);
      };
    }};

// Right for a square block that is where its number says.
__global__ void swap_pairs(gemmlab::Transpose<double> t) {
  double* matrix = t.blocks + blockIdx.x * t.m * t.n;
  const int side = t.m < t.n ? t.m : t.n;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < i; ++j) {
      const double kept = matrix[j * t.m + i];
      matrix[j * t.m + i] = matrix[i * t.m + j];
      matrix[i * t.m + j] = kept;
    }
  }
}

// After the two launches of the first checks, it does one in `period`.
gemmlab::Variant<gemmlab::Transpose<double>> add_swaps(const char* name, int period) {
  return {{.name = name}, [=](const gemmlab::Shape&, const gemmlab::Params&) {
            return [=, done = 0](const gemmlab::Transpose<double>& t, hipStream_t stream) mutable {
              if (done < 2 || (done - 2) % period == 0)
                hipLaunchKernelGGL(swap_pairs, t.size, 1, 0, stream, t);
              ++done;
            };
          }};
}

const auto swaps = add_swaps("swaps", 1);
const auto once_a_batch = add_swaps("once_a_batch", 5);

}  // namespace
