#pragma once

#include <cstdint>
#include <span>

#include "results/record.hpp"

namespace gemmlab {

enum class Format : std::uint8_t { kTable, kCsv, kJson, kJsonl, kGbench };

const Strings& format_names();
Format format_named(const std::string& name);
// Chooses by the file's extension. Throws InputError for one that names no format.
Format format_of_file(const std::string& path);

std::string render(Format format, std::span<const Record> records);
std::string render_table(std::span<const Record> records);
std::string render_gbench(std::span<const Record> records);
std::string render_csv(std::span<const Record> records);

// Quoted as needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(const Json& value);

}  // namespace gemmlab
