// `runner compare`: what has changed between two runs, or two outputs of `inspect`.
#include "common_options.hpp"
#include "listing.hpp"
#include "results/output.hpp"
#include "stored/comparison.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct CompareOptions {
  Strings files, thresholds;
  std::string aim = "speed", format = "table";
  bool verdict_only = false, fail_on_missing = false;
};

bool is_from_inspect(const JsonFile& file) {
  return !contains(file.text, "\"schema\":") && contains(file.text, "\"limited_by\":");
}

std::vector<Json> rows_for(const Strings& files, const Comparing& how) {
  JsonFile before(files[0]), after(files[1]);
  if (!is_from_inspect(before) && !is_from_inspect(after))
    return compare_records(std::move(before), std::move(after), how);
  if (how.verdict_only || how.aim != Aim::kSpeed)
    throw InputError("--verdict-only and --aim are for runs, and not for outputs of `inspect`");
  return compare_inspections(before, after, how);
}

int compare(const CompareOptions& options) {
  if (options.files.size() != 2) throw InputError("name two result files: runner compare OLD NEW");
  const Format format = listing_format(options.format);
  Comparing how{{}, aim_named(options.aim), options.verdict_only};
  for (const std::string& threshold : options.thresholds) {
    const double percent =
        parse_number({replaced(threshold, "%", ""), "--threshold"}, "the threshold");
    if (percent < 0) throw InputError("--threshold: it must be at least 0 percent");
    how.threshold = percent / 100;
  }
  const std::vector<Json> rows = rows_for(options.files, how);
  const auto count = [&](const Strings& verdicts) -> std::size_t {
    return std::ranges::count_if(rows, [&](const Json& row) {
      return contains(verdicts, row.at("verdict").get_ref<const std::string&>());
    });
  };
  if (count({"new", "missing"}) == rows.size())
    throw InputError("{} and {} have no case in common", options.files[0], options.files[1]);
  print_results(render_rows(format, rows));
  const bool has_regressed = count({"slower", "worse", "no longer passes"}) > 0 ||
                             (options.fail_on_missing && count({"missing"}) > 0);
  return has_regressed ? exit_code::kCaseFailed : exit_code::kOk;
}

}  // namespace

Command compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  return {
      "compare",
      "Say which cases are better or worse than in an earlier run, or an earlier `inspect`",
      {{"FILES", "", "OLD and NEW: results, or outputs of `inspect --format json`",
        &options->files},
       {"--threshold", "PERCENT", "A smaller change is a tie (5; for a count of registers, 0)",
        &options->thresholds},
       aim_option(options->aim),
       {"--verdict-only", "", "Ignore times, and fail only for a case that no longer passes",
        &options->verdict_only},
       {"--fail-on-missing", "", "Exit 1 if NEW lacks a case of OLD", &options->fail_on_missing},
       format_option(options->format, listing_formats())},
      [options] { return compare(*options); }};
}

}  // namespace runner
