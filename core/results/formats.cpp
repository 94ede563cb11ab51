#include "results/formats.hpp"

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/values.hpp"

namespace gemmlab {

const Strings& format_names() {
  static const Strings names{"table", "csv", "json", "jsonl", "gbench"};  // in the order of Format
  return names;
}

Format format_named(const std::string& name) {
  const std::string known = parse_choice({name, "--format"}, "format", format_names());
  return static_cast<Format>(std::ranges::find(format_names(), known) - format_names().begin());
}

Format format_of_file(const std::string& path) {
  const std::string extension = lowercase(fs::path(path).extension().string());
  if (extension == ".txt") return Format::kTable;
  if (extension == ".csv" || extension == ".json" || extension == ".jsonl")
    return format_named(extension.substr(1));
  throw InputError("--output: {} must end in .jsonl, .json, .csv or .txt, which sets its format",
                   path);
}

std::string render(Format format, std::span<const Record> records) {
  if (format == Format::kTable) return render_table(records);
  if (format == Format::kCsv) return render_csv(records);
  if (format == Format::kGbench) return render_gbench(records);
  Strings lines;
  for (const Record& record : records) lines.push_back(to_text(record));
  if (format == Format::kJson) return "[\n" + joined(lines, ",\n") + "\n]\n";
  return lines.empty() ? "" : joined(lines, "\n") + "\n";
}

}  // namespace gemmlab
