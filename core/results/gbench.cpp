// Google Benchmark's JSON, with each sample as one repetition.
#include "results/formats.hpp"
#include "results/stored.hpp"

namespace gemmlab {

std::string render_gbench(std::span<const Record> records) {
  Json context{{"executable", "runner"}};
  Strings runs;
  for (std::size_t family = 0; family < records.size(); ++family) {
    const StoredRecord record = unpack(records[family]);
    const std::string name = replaced(
        record.kernel_name() + " " + record.task + (record.emulated ? " emulated" : ""), " ", "/");
    Json run{
        {"name", name},     {"family_index", family},  {"per_family_instance_index", 0},
        {"run_name", name}, {"run_type", "iteration"}, {"repetitions", record.samples_ms.size()},
        {"threads", 1}};
    // A case with no time goes into the context, because Google's compare.py needs a time for every
    // benchmark.
    if (record.samples_ms.empty()) context["not_timed"][name] = record.status_name;
    for (std::size_t i = 0; i < record.samples_ms.size(); ++i) {
      run.update({{"repetition_index", i},
                  {"iterations", 1},
                  {"real_time", record.samples_ms[i]},
                  {"cpu_time", record.samples_ms[i]},
                  {"time_unit", "ms"}});
      runs.push_back(to_text(run));
    }
  }
  if (!records.empty()) {
    const Json provenance = records[0].value("provenance", Json::object());
    context.update({{"date", provenance.value("time", "")},
                    {"host_name", provenance.value("host", "")},
                    {"device", records[0].at("device")}});
  }
  return "{\"context\":" + to_text(context) + ",\"benchmarks\":[\n" + joined(runs, ",\n") +
         "\n]}\n";
}

}  // namespace gemmlab
