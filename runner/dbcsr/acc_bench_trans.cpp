// `runner acc_bench_trans`: DBCSR's benchmark of transposes, with its arguments and its output.
#include "dbcsr/acc_bench.hpp"
#include "problems/stack/blocks.hpp"
#include "results/output.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// DBCSR counts each slot and its offset once, and not the bytes read plus those written.
double counted_bytes(const Task& task) {
  const Extent slots =
      pool_extent(task, task.settings.offset + task.settings.stack_size, task.m, task.n);
  return static_cast<double>(slots.entry_bytes() + slots.rows * sizeof(int));
}

int run_trans(const AccBench& front) {
  AccBench::Keys keys = front.read_arguments({"nrepeat", "stack_size", "m", "n", "offset"});
  const int repeats = keys.try_emplace("nrepeat", 5).first->second;

  const Result device = front.on_device("transpose", keys, "transpose_fast");
  const Task& task = device.task;
  front.print_heading(task, {repeats, task.settings.stack_size, task.m, task.n});
  if (AccBench::has_failed(device)) return exit_code::kCaseFailed;
  const auto print = [](const char* label, const Result& result) {
    AccBench::print_rate(label, AccBench::time_of(result), counted_bytes(result.task) / kGiB,
                         "GB/s");
  };
  AccBench::print_copy_in(device);
  print("device", device);
  if (const std::optional<Result> host = front.on_host("transpose", keys)) {
    if (AccBench::has_failed(*host)) return exit_code::kCaseFailed;
    print("host", *host);
  }
  print_results("errors: 0\n");
  return exit_code::kOk;
}

}  // namespace

Command acc_bench_trans_command() {
  const auto front = std::make_shared<AccBench>("acc_bench_trans");
  Command command{
      "acc_bench_trans", "Time a stack of transposes, with DBCSR's command line", {}, [front] {
        return run_trans(*front);
      }};
  front->declare(command.options, "nrepeat stack_size m n offset");
  return command;
}

}  // namespace runner
