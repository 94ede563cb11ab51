// `runner hotspots`: reads what a profiler wrote.
#include "analysis/hotspot_options.hpp"
#include "support/errors.hpp"

namespace runner {

Command hotspots_command() {
  const auto options = std::make_shared<HotspotOptions>();
  const auto paths = std::make_shared<gemmlab::Strings>();
  Command command{
      "hotspots",
      "Show the hottest source lines of rocprofv3 or ncu traces, side by side",
      {{"PATH", "", "rocprofv3's stats_*.csv, ncu's source page as CSV, or folders of them",
        paths.get()}},
      [options, paths] {
        if (paths->empty())
          throw gemmlab::InputError("name a trace file or a folder: runner hotspots PATH...");
        options->validate();
        options->show(gemmlab::read_traces(*paths));
        return exit_code::kOk;
      }};
  options->declare(command.options);
  return command;
}

}  // namespace runner
