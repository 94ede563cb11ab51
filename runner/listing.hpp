// Prints what `list`, `devices` and `compare` find: flat objects that all have the same fields.
#pragma once

#include "command.hpp"
#include "results/formats.hpp"

namespace runner {

inline gemmlab::Strings listing_formats() { return {"table", "csv", "json", "jsonl"}; }
gemmlab::Format listing_format(const std::string& name);
std::string render_rows(gemmlab::Format format, const std::vector<gemmlab::Json>& rows);

// A command whose only option is --format.
Command listing_command(std::string name, std::string summary,
                        std::function<std::vector<gemmlab::Json>()> find_rows);

}  // namespace runner
