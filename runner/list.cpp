// `runner list`: the shipped variants.
#include <map>

#include "listing.hpp"
#include "plan/device_choice.hpp"
#include "worker/worker.hpp"

namespace runner {

using namespace gemmlab;

namespace {

void add_new(Json& list, const std::string& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

std::vector<Json> find_variants() {
  Worker worker(false);
  std::map<std::pair<std::string, std::string>, Json> variants;
  for (const std::string& backend : backend_names()) {
    for (const Offer& offer : worker.probe(backend).offers) {
      const Json blank{{"name", offer.name},       {"problem", offer.problem},
                       {"dtypes", Json::array()},  {"backends", Json::array()},
                       {"params", Json::object()}, {"summary", ""}};
      Json& row = variants.try_emplace({offer.problem, offer.name}, blank).first->second;
      if (!offer.absence.empty()) continue;
      add_new(row["dtypes"], offer.dtype);
      add_new(row["backends"], backend);
      for (const Param& param : offer.params) row["params"][param.name] = param.default_value;
      auto& summary = row["summary"].get_ref<std::string&>();
      if (!contains(summary, offer.summary))
        summary += (summary.empty() ? "" : ", ") + offer.summary;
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
