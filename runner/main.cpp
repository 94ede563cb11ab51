#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "command.hpp"
#include "support/process.hpp"
#include "worker/host.hpp"

const char* built_commit();  // from cmake/WriteCommit.cmake

std::string runner::version_text() {
  return std::string("gemmlab " GEMMLAB_VERSION ", commit ") + built_commit();
}

const gemmlab::Installation& runner::installation() {
  static const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  static const gemmlab::Installation found{program.parent_path().parent_path(), program};
  return found;
}

std::vector<runner::Command> runner::all_commands() {
  return {run_command(),
          check_command(),
          inspect_command(),
          profile_command(),
          hotspots_command(),
          tune_command(),
          compare_command(),
          merge_command(),
          report_command(),
          list_command(),
          devices_command(),
          doctor_command(),
          completion_command(),
          man_command(),
          serve_command(),
          acc_bench_smm_command(),
          acc_bench_trans_command()};
}

namespace {

int report_lack_of_memory() {
  std::fputs(
      "error: out of memory. Give the job more, or give it fewer records or cases at a time; no "
      "file was damaged\n",
      stderr);
  return runner::exit_code::kBadInput;
}

// Freeing a JSON value takes memory, so the lack of it can also show where nothing may throw.
[[noreturn]] void on_termination() try {
  if (std::current_exception()) throw;
  std::abort();
} catch (const std::bad_alloc&) {
  std::_Exit(report_lack_of_memory());
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  std::abort();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 2 && std::string_view(argv[1]) == "worker")
    return gemmlab::serve_requests(runner::installation().modules());

  // Under our own preload the baseline would be our kernels, and its calls would be traced.
  setenv("GEMMLAB_PRELOAD", "off", 1);
  unsetenv("GEMMLAB_TRACE");
  spdlog::set_default_logger(spdlog::stderr_color_mt("runner"));
  spdlog::set_pattern("%^%l%$: %v");
  std::set_terminate(on_termination);
  gemmlab::catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then shows as an error that can be reported
  std::signal(SIGPIPE, SIG_IGN);  // the results file is still written after a pipe has closed
  return runner::dispatch(runner::all_commands(), argc, argv);
} catch (const gemmlab::Interrupted& interrupt) {
  if (interrupt.signal != SIGPIPE) spdlog::warn("interrupted; the finished cases were kept");
  std::signal(interrupt.signal, SIG_DFL);
  std::raise(interrupt.signal);  // so that a calling script stops too
} catch (const std::bad_alloc&) {
  return report_lack_of_memory();
} catch (const std::exception& error) {
  spdlog::error("{}", error.what());
  return runner::exit_code::kBadInput;
}
