// `runner report`: results as one page.
#include "command.hpp"
#include "report/page.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct ReportOptions {
  Strings files;
  std::string output = "report.html", title;
  bool overwrite = false;
};

int report(const ReportOptions& options) {
  if (options.files.empty())
    throw InputError("name the results: runner report RESULTS... --output report.html");
  const std::string extension = lowercase(fs::path(options.output).extension().string());
  if (extension != ".html" && extension != ".svg")
    throw InputError("--output: {} must end in .html or .svg", options.output);
  ResultFile output(options.output, options.overwrite);
  std::vector<StoredRecord> records;
  for (const fs::path file : options.files)
    std::ranges::move(latest_records_in(JsonFile(file)), std::back_inserter(records));
  if (records.empty()) throw InputError("there are no records in {}", joined(options.files));
  output.replace(extension == ".svg" ? first_speed_chart(records)
                                     : report_page(records, options.title));
  return exit_code::kOk;
}

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  return {"report",
          "Write results as one HTML page, with charts",
          {{"RESULTS", "", ".jsonl or .json results", &options->files},
           {"--output,-o", "FILE", "The page, or an .svg of its first chart of speed (report.html)",
            &options->output},
           {"--title", "TEXT", "The page's heading (from the device's name)", &options->title},
           {"--overwrite", "", "Replace that file if it exists", &options->overwrite}},
          [options] { return report(*options); }};
}

}  // namespace runner
