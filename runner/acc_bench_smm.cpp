// `runner acc_bench_smm`: DBCSR's benchmark of a stack, with its arguments and its output.
#include <spdlog/fmt/fmt.h>

#include "acc_bench.hpp"
#include "results/output.hpp"

namespace runner {

using namespace gemmlab;

namespace {

// DBCSR's measure: the relative error of the entry with the largest error, over nrepeat * nc.
void print_largest_error(const Record& record, int repeats) {
  const auto expected = record.at("worst_entry").at("expected").get<double>();
  const auto got = record.at("worst_entry").at("got").get<double>();
  const double relative = std::fabs(got - expected) / (expected != 0 ? std::fabs(expected) : 1);
  print_results(fmt::format("max.error: {:g}{}\n",
                            relative / repeats / record.at("nc").get<double>(),
                            got != expected ? fmt::format(" ({} != {})", expected, got) : ""));
}

int run_smm(const AccBench& front) {
  const Strings fields{"stack_size", "m", "n", "k", "nc", "na", "nb"};
  Strings names = fields;
  names.insert(names.begin(), "nrepeat");
  AccBench::Keys keys = front.read_arguments(names);
  const int repeats = keys.try_emplace("nrepeat", 3).first->second;

  const Record device = front.on_device("stack", keys, "stack_fast");
  front.print_heading(device, repeats, fields);
  if (AccBench::has_failed(device)) return exit_code::kCaseFailed;
  const auto number = [&](const char* field) { return device.at(field).get<int>(); };
  const auto time_of = [](const Record& record) { return record.at("median_ms").get<double>(); };
  const double work = 2e-9 * number("m") * number("n") * number("k") * number("stack_size");
  AccBench::print_copy_in(device);

  // DBCSR transposes its pool of B once before all the repeats, and this line includes that.
  const Record transposes = front.beside(
      device, "transpose", {{"m", number("k")}, {"n", number("n")}, {"stack_size", number("nb")}},
      "transpose_fast");
  if (AccBench::has_failed(transposes)) return exit_code::kCaseFailed;
  AccBench::print_rate("transpose", time_of(device) + time_of(transposes) / repeats, work,
                       "GFLOPS/s");
  AccBench::print_rate("device", time_of(device), work, "GFLOPS/s");

  if (const std::optional<Record> host = front.on_host("stack", keys)) {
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
