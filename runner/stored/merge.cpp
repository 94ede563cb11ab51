// `runner merge`: joins the files of a sweep's shards.
#include <spdlog/spdlog.h>

#include <unordered_map>

#include "command.hpp"
#include "results/output.hpp"
#include "results/sweep_plan.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

struct MergeOptions {
  Strings files;
  std::string output;
  bool overwrite = false;
};

void name_some(const char* what, const Strings& cases) {
  constexpr std::size_t kMostNamed = 40;
  for (std::size_t i = 0; i < std::min(cases.size(), kMostNamed); ++i)
    spdlog::warn("{}: {}", what, printable(cases[i]));
  if (cases.size() > kMostNamed) spdlog::warn("{}: {} more cases", what, cases.size() - kMostNamed);
}

// Of two records of one case the later stays, unless only the earlier saw a failure. A skip or a
// time-out gives way to any other result.
Strings drop_doubles(std::vector<StoredRecord>& records) {
  std::unordered_map<std::string, StoredRecord*> first_of;
  Strings doubled;
  for (StoredRecord& record : records) {
    const auto [first, is_new] = first_of.try_emplace(record.identity, &record);
    if (is_new) continue;
    StoredRecord& earlier = *first->second;
    if (!earlier.may_change()) doubled.push_back(record.case_name());
    if (earlier.may_change() ||
        (!record.may_change() && (record.has_failed() || !earlier.has_failed()))) {
      // It takes the later place, since the last record of a case is that of its present code.
      earlier.text.clear();
      first->second = &record;
      continue;
    }
    record.text.clear();
  }
  std::erase_if(records, [](const StoredRecord& record) { return record.text.empty(); });
  return doubled;
}

std::string render_stored(Format format, const std::vector<StoredRecord>& records) {
  std::string text = format == Format::kJson ? "[\n" : format == Format::kCsv ? render_csv({}) : "";
  const std::size_t header = text.size();
  for (const StoredRecord& record : records) {
    if (format == Format::kCsv) {
      text += render_csv(std::vector<Record>(1, Json::parse(record.text))).substr(header);
    } else {
      text.append(record.text)
          .append(format == Format::kJson && &record != &records.back() ? ",\n" : "\n");
    }
  }
  return format == Format::kJson ? std::move(text) + "]\n" : std::move(text);
}

int merge(const MergeOptions& options) {
  if (options.files.empty())
    throw InputError("name the files to join: runner merge FILE... --output FILE");
  const Format format = options.output.empty() ? Format::kJsonl : format_of_file(options.output);
  if (format == Format::kTable) throw InputError("--output: merge writes .jsonl, .json or .csv");
  std::optional<ResultFile> output;
  if (!options.output.empty()) output.emplace(options.output, options.overwrite);
  std::vector<StoredRecord> records = read_records(options.files);
  const Strings missing = missing_cases(records);
  name_some("doubled", drop_doubles(records));
  name_some("missing", missing);
  output ? output->replace(render_stored(format, records))
         : print_results(render_stored(format, records));
  spdlog::info("{} records", records.size());
  return missing.empty() ? exit_code::kOk : exit_code::kCaseFailed;
}

}  // namespace

Command merge_command() {
  const auto options = std::make_shared<MergeOptions>();
  return {"merge",
          "Join result files, and name the cases that are missing or doubled",
          {{"FILE", "", ".jsonl or .json results", &options->files},
           {"--output,-o", "FILE", ".jsonl, .json or .csv (standard output)", &options->output},
           {"--overwrite", "", "Replace that file if it exists", &options->overwrite}},
          [options] { return merge(*options); }};
}

}  // namespace runner
