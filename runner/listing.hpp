// Prints what `list` and `devices` find: flat objects that all have the same fields.
#pragma once

#include "command.hpp"
#include "support/json.hpp"

namespace runner {

// A command whose only option is --format.
Command listing_command(std::string name, std::string summary,
                        std::function<std::vector<gemmlab::Json>()> find_rows);

}  // namespace runner
