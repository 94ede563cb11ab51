// What the launch of a function in another language needs around it. None of this is timed.
#pragma once

namespace gemmlab {

// Such a function may compile and autotune on its first call, and cannot be captured in a graph.
class ForeignCall {
 public:
  virtual ~ForeignCall() = default;

  // Whether B and the bias are its weights. It may copy those in `make_ready`, so they are loaded
  // before that, and stay the same from draw to draw.
  [[nodiscard]] virtual bool keeps_b() const = 0;
  // Called before the other inputs are loaded.
  virtual void make_ready(const void* operands, void* stream) = 0;
  // Called as soon as the clock has stopped. If the function returned its result, this queues the
  // copy of that to C.
  virtual void collect_result() = 0;
  // Called after the quick check of the result. It waits for work that was left running on the
  // host.
  virtual void settle() = 0;
};

}  // namespace gemmlab
