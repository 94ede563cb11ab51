#include "cases/result_options.hpp"

#include <spdlog/spdlog.h>

#include "common_options.hpp"

namespace runner {

using namespace gemmlab;

void ResultOptions::declare(std::vector<Option>& options) {
  const std::string group = "Results";
  options.push_back(format_option(output.format, format_names(), group));
  options.push_back({"--output,-o", "FILE", "Also write them here: .jsonl, .json, .csv or .txt",
                     &output.file, group});
  options.push_back(
      {"--overwrite", "", "Replace that file if it exists", &output.overwrite, group});
  options.push_back({"--fail-on-skip", "", "Exit 1 if any case is skipped", &fail_on_skip, group});
}

// A script wants a record whatever happens. But a typing mistake must not replace a file of
// results.
OnError ResultOptions::on_error() const {
  return format_named(output.format) != Format::kTable && !output.overwrite
             ? OnError::kRecord
             : OnError::kGoOnWithOthers;
}

int ResultOptions::exit_status(const Totals& totals, bool has_faulty_files) const {
  if (has_faulty_files) return exit_code::kBadInput;
  if (totals.failed > 0 || (fail_on_skip && totals.skipped > 0)) return exit_code::kCaseFailed;
  if (totals.has_subject_run || totals.first_skip.empty()) return exit_code::kOk;
  spdlog::error("{} was skipped, the first because {}",
                totals.passed == 0
                    ? "nothing could run: every case"
                    : "none of the kernels that this run is about could run: each of their cases",
                totals.first_skip);
  return exit_code::kBadInput;
}

}  // namespace runner
