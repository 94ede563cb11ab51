#include "analysis/hotspot_options.hpp"

#include "common_options.hpp"
#include "profile/hotspots.hpp"
#include "results/output.hpp"
#include "support/errors.hpp"
#include "support/values.hpp"

namespace runner {

using namespace gemmlab;

namespace {

Strings formats() { return {"table", "json"}; }
Strings frame_choices() { return {"inner", "outer"}; }

}  // namespace

void HotspotOptions::declare(std::vector<Option>& options) {
  const std::string group = "Hotspots";
  options.push_back(format_option(format_, formats(), group));
  options.push_back({"--frames", "WHICH",
                     "For inlined code: inner (the innermost line of yours) or outer (inner)",
                     &frames_, group, false, frame_choices()});
  options.push_back({"--top", "COUNT", "Lines to show for each kernel (8)", &top_, group});
  options.push_back({"--output,-o", "FILE", "Also write annotated source (.html), .json or .txt",
                     &output_, group});
  options.push_back({"--overwrite", "", "Replace that file if it exists", &overwrite_, group});
}

void HotspotOptions::validate() {
  format_ = parse_choice({format_, "--format"}, "format", formats());
  frames_ = parse_choice({frames_, "--frames"}, "choice", frame_choices());
  top_ = std::to_string(parse_integer({top_, "--top"}, "the count", 1, INT32_MAX));
  if (output_.empty()) return;
  if (!contains(Strings{".html", ".json", ".txt"},
                lowercase(fs::path(output_).extension().string()))) {
    throw InputError("--output: {} must end in .html, .json or .txt, which sets its format",
                     output_);
  }
  file_ = std::make_shared<ResultFile>(output_, overwrite_);
}

void HotspotOptions::show(const std::vector<Trace>& traces) const {
  std::vector<Hotspots> all;
  for (const Trace& trace : traces) all.push_back(hotspots_of(trace, frames_ == "outer"));
  const auto as = [&](const std::string& format) {
    if (format == "html") return hotspots_html(all);
    return format == "json" ? to_text(hotspots_json(all), 1) + '\n'
                            : hotspots_text(all, std::stoul(top_));
  };
  if (file_) file_->replace(as(lowercase(fs::path(output_).extension().string()).substr(1)));
  print_results(as(format_));
}

}  // namespace runner
