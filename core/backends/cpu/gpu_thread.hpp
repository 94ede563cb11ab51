// The state of one GPU thread, which is a fiber.
#pragma once

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include "backends/cpu/runtime.hpp"
#include "backends/cpu/watch/array.hpp"

namespace gemmlab::cpu {

// A stack that outlives its fibers, since mapping one costs more than most threads' work.
class KeptStack {
 public:
  KeptStack() : stack_(boost::context::protected_fixedsize_stack(kBytes).allocate()) {}
  KeptStack(const KeptStack&) = delete;
  KeptStack& operator=(const KeptStack&) = delete;
  ~KeptStack() { boost::context::protected_fixedsize_stack(kBytes).deallocate(stack_); }

  struct Loan {
    boost::context::stack_context stack;
    [[nodiscard]] boost::context::stack_context allocate() const { return stack; }
    void deallocate(boost::context::stack_context& /*stack*/) const {}
  };

  // The tops of the stacks are staggered, so that they do not compete for the same cache sets.
  [[nodiscard]] Loan lend(std::size_t thread) const {
    Loan loan{stack_};
    const std::size_t shift = thread % 64 * 256;
    loan.stack.sp = static_cast<char*>(stack_.sp) - shift;
    loan.stack.size -= shift;
    return loan;
  }

  [[nodiscard]] Span span() const {
    return Span::of(static_cast<char*>(stack_.sp) - stack_.size, stack_.size);
  }

 private:
  static constexpr std::size_t kBytes = std::size_t{256} << 10;
  boost::context::stack_context stack_;
};

struct PendingCopy {
  void* to;
  const void* from;
  int bytes, source_bytes, group;
};

// Where a thread has entered the runtime. Only assembly knows its file and line.
struct CallSite {
  Address from = 0;
  const char* file = nullptr;
  int line = 0;

  // " at gemm.cu:12"
  [[nodiscard]] std::string text() const {
    if (file == nullptr) return {};
    const std::string_view path = file;
    return " at " + std::string(path.substr(path.rfind('/') + 1)) + ":" + std::to_string(line);
  }
};

struct Gate;

// What a thread's instructions leave behind for later ones.
struct ThreadMemory {
  std::vector<PendingCopy> copies;
  int copy_groups = 0;  // that it has committed
  Time bulk_groups = 0, wgmma_groups = 0;
  bool has_loads_to_lds = false;  // AMD's compiler waits for those at __syncthreads
  Time cluster_arrivals = 0;
  std::vector<std::uint64_t> registers;  // those that assembly declares, and AMD's m0
};

struct GpuThread : ThreadMemory {
  // One that is waiting tries again in the block's next turn.
  enum class State : std::uint8_t { kReady, kAtMeeting, kAtBarrier, kWaiting, kEnded };

  std::unique_ptr<KeptStack> stack = std::make_unique<KeptStack>();
  boost::context::fiber fiber;
  uint3 index{};
  int number = 0, lane = 0;
  State state = State::kEnded;
  CallSite site;
  const void* offer = nullptr;  // for its meeting
  int offered_bytes = 0;
  std::uint64_t mask = 0;  // of its meeting: the lanes that it waits for, and then those that came
  const Gate* awaited = nullptr;
};

}  // namespace gemmlab::cpu
