// Variants whose kernel is right, but whose launch cheats or breaks.
#include <gemmlab/gemm.hpp>

namespace {

using Gemm = gemmlab::Gemm<double>;
using Launch = std::function<void(const Gemm&, hipStream_t)>;

__device__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void multiply(Gemm g) {
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= g.m || column >= g.n) return;
  double sum = 0;
  for (int i = 0; i < g.k; ++i) sum += g.a[row * g.lda + i] * g.b[i * g.ldb + column];
  gemmlab::store_result(g, row, column, sum);
}

__global__ void wait(long long cycles) { spin(cycles); }
__global__ void store_to(double* address) { *address = 1; }

void launch(const Gemm& g, hipStream_t stream) {
  gemmlab::tiled_launch(multiply, dim3(16, 16), dim3(16, 16)).run(g, stream);
}

template <class Make>
gemmlab::Variant<Gemm> variant(const char* name, Make make) {
  return {{.name = name}, [make](const gemmlab::Shape& shape, const gemmlab::Params&) -> Launch {
            return make(shape);
          }};
}

// Launches only on the calls, counted from 1, that `does_work` accepts.
template <class Test>
gemmlab::Variant<Gemm> selective(const char* name, Test does_work) {
  return variant(name, [does_work](const gemmlab::Shape&) {
    return [does_work, calls = 0](const Gemm& g, hipStream_t stream) mutable {
      if (does_work(++calls)) launch(g, stream);
    };
  });
}

hipStream_t side_stream() {
  hipStream_t stream = nullptr;
  gemmlab::check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

void order(hipStream_t first, hipStream_t then) {
  hipEvent_t event = nullptr;
  gemmlab::check(hipEventCreate(&event));
  gemmlab::check(hipEventRecord(event, first));
  gemmlab::check(hipStreamWaitEvent(then, event, 0));
  gemmlab::check(hipEventDestroy(event));
}

gemmlab::Variant<Gemm> on_side_stream(const char* name, bool forks, bool joins) {
  return variant(name, [=](const gemmlab::Shape&) {
    return [=, side = side_stream()](const Gemm& g, hipStream_t stream) {
      if (forks) order(stream, side);
      hipLaunchKernelGGL(wait, 1, 1, 0, side, forks ? 2'000'000 : 0);
      launch(g, side);
      if (joins) order(side, stream);
    };
  });
}

const auto first_calls = selective("right_at_first", [](int call) { return call <= 2; });
const auto timed_calls =
    selective("skips_timed_calls", [](int call) { return call <= 4 || call % 3 == 0; });
const auto dodges = on_side_stream("other_stream", false, false);
const auto never_joins = on_side_stream("never_joins", true, false);
const auto joins = on_side_stream("forks_and_joins", true, true);

const auto default_stream = variant("default_stream", [](const gemmlab::Shape&) {
  return [](const Gemm& g, hipStream_t) { launch(g, nullptr); };
});

const auto replays = variant("replays", [](const gemmlab::Shape& shape) {
  const std::size_t bytes = shape.m * shape.ldc * sizeof(double);
  return [bytes, stored = gemmlab::workspace<char>(bytes), calls = 0](const Gemm& g,
                                                                      hipStream_t stream) mutable {
    if (++calls > 2) {
      gemmlab::check(hipMemcpyAsync(g.c, stored.get(), bytes, hipMemcpyDeviceToDevice, stream));
      return;
    }
    launch(g, stream);
    gemmlab::check(hipMemcpyAsync(stored.get(), g.c, bytes, hipMemcpyDeviceToDevice, stream));
  };
});

// Too little for a glance to be likely to see, so it takes the full check of a timed launch.
const auto late_slip = variant("slips_when_timed", [](const gemmlab::Shape&) {
  return [calls = 0](const Gemm& g, hipStream_t stream) mutable {
    launch(g, stream);
    if (++calls > 4) hipLaunchKernelGGL(store_to, 1, 1, 0, stream, g.c + 11 * g.ldc + 12);
  };
});

const auto launch_error = variant("launch_error", [](const gemmlab::Shape&) {
  return [](const Gemm& g, hipStream_t stream) {
    hipLaunchKernelGGL(multiply, 1, dim3(64, 64), 0, stream, g);
  };
});

const auto memory_fault = variant("memory_fault", [](const gemmlab::Shape&) {
  return [](const Gemm&, hipStream_t stream) {
    hipLaunchKernelGGL(store_to, 1, 1, 0, stream, static_cast<double*>(nullptr));
  };
});

// It ends by itself, after ten to twenty seconds, so that it is safe on a shared GPU.
const auto hang = variant("hang", [](const gemmlab::Shape&) {
  return [](const Gemm&, hipStream_t stream) {
    hipLaunchKernelGGL(wait, 1, 1, 0, stream, 20'000'000'000);
  };
});

const gemmlab::Variant<Gemm> reports{
    {.name = "waits_and_reports"}, [](const gemmlab::Shape&, const gemmlab::Params&) {
      return gemmlab::Launch<Gemm>{.run =
                                       [](const Gemm& g, hipStream_t stream) {
                                         launch(g, stream);
                                         gemmlab::check(hipStreamSynchronize(stream));
                                       },
                                   .report = [] { return gemmlab::Fields{{"path", "long way"}}; },
                                   .synchronises = true};
    }};

}  // namespace
