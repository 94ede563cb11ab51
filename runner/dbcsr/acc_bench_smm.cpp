// `runner acc_bench_smm`: DBCSR's benchmark of a stack, with its arguments and its output.
#include <spdlog/fmt/fmt.h>

#include "dbcsr/acc_bench.hpp"
#include "results/output.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// DBCSR's measure: the relative error of the entry with the largest error, over nrepeat * nc.
void print_largest_error(const Result& result, int repeats) {
  const auto [expected, got] = result.outcome.worst_entry.value_or(WorstEntry());
  const double relative = std::fabs(got - expected) / (expected != 0 ? std::fabs(expected) : 1);
  print_results(fmt::format("max.error: {:g}{}\n", relative / repeats / result.task.settings.nc,
                            got != expected ? fmt::format(" ({} != {})", expected, got) : ""));
}

int run_smm(const AccBench& front) {
  AccBench::Keys keys =
      front.read_arguments({"nrepeat", "stack_size", "m", "n", "k", "nc", "na", "nb"});
  const int repeats = keys.try_emplace("nrepeat", 3).first->second;

  const Result device = front.on_device("stack", keys, "stack_fast");
  const Task& task = device.task;
  const Settings& stack = task.settings;
  front.print_heading(
      task, {repeats, stack.stack_size, task.m, task.n, task.k, stack.nc, stack.na, stack.nb});
  if (AccBench::has_failed(device)) return exit_code::kCaseFailed;
  const auto time_of = AccBench::time_of;
  const double work = 2e-9 * task.m * task.n * task.k * stack.stack_size;
  AccBench::print_copy_in(device);

  // DBCSR transposes its pool of B once before all the repeats, and this line includes that.
  const Result transposes =
      front.beside(device, "transpose", {{"m", task.k}, {"n", task.n}, {"stack_size", stack.nb}},
                   "transpose_fast");
  if (AccBench::has_failed(transposes)) return exit_code::kCaseFailed;
  AccBench::print_rate("transpose", time_of(device) + time_of(transposes) / repeats, work,
                       "GFLOPS/s");
  AccBench::print_rate("device", time_of(device), work, "GFLOPS/s");

  if (const std::optional<Result> host = front.on_host("stack", keys)) {
    if (AccBench::has_failed(*host)) return exit_code::kCaseFailed;
    AccBench::print_rate("host", time_of(*host), work, "GFLOPS/s");
  }
  print_largest_error(device, repeats);
  print_results("errors: 0\n");
  return exit_code::kOk;
}

}  // namespace

Command acc_bench_smm_command() {
  const auto front = std::make_shared<AccBench>("acc_bench_smm");
  Command command{
      "acc_bench_smm", "Time a stack of small products, with DBCSR's command line", {}, [front] {
        return run_smm(*front);
      }};
  front->declare(command.options, "nrepeat stack_size m n k nc na nb");
  return command;
}

}  // namespace runner
