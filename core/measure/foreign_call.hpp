// What the launch of a function in another language needs around it. None of this is timed.
#pragma once

namespace gemmlab {

// Such a function may compile and autotune on its first call, and cannot be captured in a graph.
class ForeignCall {
 public:
  virtual ~ForeignCall() = default;

  // Before the inputs are loaded.
  virtual void make_ready(const void* operands, void* stream) = 0;
  // As soon as the clock has stopped. It queues the copy to C of a result that was returned.
  virtual void collect_result() = 0;
  // After the glance. It waits for work that was left running on the host.
  virtual void settle() = 0;
};

}  // namespace gemmlab
