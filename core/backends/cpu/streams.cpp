// Streams and events. Work on a stream that a variant creates runs as late as it legally can:
// when something waits for it. So a launch that never joins its streams shows as wrong.
#include <algorithm>
#include <chrono>
#include <deque>
#include <list>

#include "backends/cpu/runtime.hpp"

struct GemmlabStream {
  bool blocking = true;
  std::deque<std::function<void()>> pending;
};

struct GemmlabEvent {
  struct Mark {
    hipStream_t stream;
    bool reached = false;
    std::chrono::steady_clock::time_point when = {};
  };
  std::shared_ptr<Mark> mark;  // the latest record; waits hold on to the one that they saw
};

namespace gemmlab::cpu {
namespace {

std::list<GemmlabStream> created_streams;
std::size_t waits = 0;

void run_next(GemmlabStream& stream) {
  const std::function<void()> work = std::move(stream.pending.front());
  stream.pending.pop_front();
  work();
}

void drain(GemmlabStream& stream) {
  while (!stream.pending.empty()) run_next(stream);
}

void reach(const std::shared_ptr<GemmlabEvent::Mark>& mark) {
  while (mark && !mark->reached && !is_capturing()) run_next(*mark->stream);
}

}  // namespace

hipStream_t timed_stream() {
  static GemmlabStream stream;
  return &stream;
}

std::size_t waits_so_far() { return waits; }

void submit(hipStream_t stream, std::function<void()> work) {
  if (is_capturing()) return;
  if (stream != nullptr && stream != timed_stream()) {
    stream->pending.push_back(std::move(work));
    return;
  }
  for (GemmlabStream& other : created_streams) {
    if (stream == nullptr && other.blocking) drain(other);
  }
  work();
}

}  // namespace gemmlab::cpu

inline namespace gemmlab_cpu_api {

namespace cpu = gemmlab::cpu;

hipError_t hipDeviceSynchronize() {
  ++cpu::waits;
  for (GemmlabStream& stream : cpu::created_streams) cpu::drain(stream);
  return hipSuccess;
}

// Launches come from one host thread. As on a GPU, the default stream waits for that thread's.
hipStream_t gemmlab_per_thread_stream() {
  static GemmlabStream* const stream = &cpu::created_streams.emplace_back();
  return stream;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  *stream = &cpu::created_streams.emplace_back();
  (*stream)->blocking = flags != hipStreamNonBlocking;
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  cpu::drain(*stream);
  cpu::created_streams.remove_if([&](const GemmlabStream& other) { return &other == stream; });
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  ++cpu::waits;
  if (stream == nullptr) {
    cpu::submit(nullptr, [] {});
  } else {
    cpu::drain(*stream);
  }
  return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  cpu::submit(stream, [mark = event->mark] { cpu::reach(mark); });
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) {
  *event = new GemmlabEvent;
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  event->mark = std::make_shared<GemmlabEvent::Mark>(GemmlabEvent::Mark{stream});
  cpu::submit(stream, [mark = event->mark] {
    mark->reached = true;
    mark->when = std::chrono::steady_clock::now();
  });
  return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  ++cpu::waits;
  cpu::reach(event->mark);
  return hipSuccess;
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  if (!start->mark || !stop->mark || !start->mark->reached || !stop->mark->reached) {
    return cpu::fail(hipErrorNotReady, "an event has not been reached yet");
  }
  *milliseconds =
      std::chrono::duration<float, std::milli>(stop->mark->when - start->mark->when).count();
  return hipSuccess;
}

}  // namespace gemmlab_cpu_api
