#include "listing.hpp"

#include "common_options.hpp"
#include "results/output.hpp"
#include "results/text_table.hpp"

namespace runner {

using namespace gemmlab;

namespace {

std::string plain_text(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_object()) return pairs_text(value);
  if (value.is_array()) return joined(value.get<Strings>(), " ");
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

}  // namespace

std::string render_rows(Format format, const std::vector<Json>& rows) {
  if (format == Format::kJson || format == Format::kJsonl) return render(format, rows);
  if (rows.empty()) return {};
  Strings headings;
  for (const auto& field : rows.front().items()) headings.push_back(field.key());
  TextTable table(headings);
  std::string csv = joined(headings, ",") + '\n';
  for (const Json& row : rows) {
    Strings cells;
    for (const Json& value : row)
      cells.push_back(format == Format::kCsv ? csv_cell(plain_text(value)) : plain_text(value));
    csv += joined(cells, ",") + '\n';
    table.add(cells);
  }
  return format == Format::kCsv ? csv : table.render();
}

Format listing_format(const std::string& name) {
  return format_named(parse_choice({name, "--format"}, "format", listing_formats()));
}

Command listing_command(std::string name, std::string summary,
                        std::function<std::vector<Json>()> find_rows) {
  const auto format = std::make_shared<std::string>("table");
  return {std::move(name),
          std::move(summary),
          {format_option(*format, listing_formats())},
          [format, find_rows = std::move(find_rows)] {
            const Format chosen = listing_format(*format);
            print_results(render_rows(chosen, find_rows()));
            return exit_code::kOk;
          }};
}

}  // namespace runner
