// `runner list`: the shipped variants.
#include <map>

#include "listing.hpp"
#include "worker/worker.hpp"

namespace runner {

using namespace gemmlab;

namespace {

void add_new(Json& list, const std::string& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

std::vector<Json> find_variants() {
  Worker worker(installation());
  std::map<std::pair<std::string, std::string>, Json> variants;
  for (const BackendTraits& backend : all_backends()) {
    for (const Kernel& kernel : worker.probe(backend).kernels) {
      const Json blank{{"name", kernel.name},      {"problem", kernel.problem},
                       {"dtypes", Json::array()},  {"backends", Json::array()},
                       {"params", Json::object()}, {"summary", ""}};
      Json& row = variants.try_emplace({kernel.problem, kernel.name}, blank).first->second;
      if (!kernel.dtype) continue;
      add_new(row["dtypes"], kernel.dtype->name());
      add_new(row["backends"], backend.name);
      for (const Param& param : kernel.params) row["params"][param.name] = param.default_value;
      auto& summary = row["summary"].get_ref<std::string&>();
      if (!contains(summary, kernel.summary))
        summary += (summary.empty() ? "" : ", ") + kernel.summary;
    }
  }
  std::vector<Json> rows;
  rows.reserve(variants.size());
  for (auto& [name, row] : variants) rows.push_back(std::move(row));
  return rows;
}

}  // namespace

Command list_command() {
  return listing_command("list", "List the variants, with their backends and parameters",
                         find_variants);
}

}  // namespace runner
