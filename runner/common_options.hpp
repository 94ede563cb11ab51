// Options that several commands have.
#pragma once

#include "command.hpp"
#include "model/aim.hpp"
#include "support/values.hpp"

namespace runner {

// Those that every command has.
struct GeneralOptions {
  bool help = false, version = false, verbose = false, quiet = false;

  std::vector<Option> declared() {
    return {{"-h,--help", "", "Print this help", &help},
            {"--version", "", "Print the version and the commit", &version},
            {"-v,--verbose", "", "Log more, such as compiler commands", &verbose},
            {"-q,--quiet", "", "Log only warnings and errors", &quiet}};
  }
};

inline Option format_option(std::string& format, const gemmlab::Strings& choices,
                            const std::string& group = "Options") {
  return {.names = "--format",
          .value = "FORMAT",
          .help = "For standard output: " + gemmlab::listed(choices, "or") + " (table)",
          .target = &format,
          .group = group,
          .choices = choices};
}

inline gemmlab::Strings aim_names() { return {"speed", "energy"}; }

inline Option aim_option(std::string& aim) {
  return {.names = "--aim",
          .value = "AIM",
          .help = "Judge by speed, or by the energy of --sustained launches (speed)",
          .target = &aim,
          .choices = aim_names()};
}

inline gemmlab::Aim aim_named(const std::string& name) {
  return gemmlab::parse_choice({name, "--aim"}, "aim", aim_names()) == "energy"
             ? gemmlab::Aim::kEnergy
             : gemmlab::Aim::kSpeed;
}

}  // namespace runner
